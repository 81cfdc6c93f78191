package io.warrenmq.runtime.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.model.Envelope;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnconfirmedPublishesTest {
  private static final Duration TIMEOUT = Duration.ofHours(1);

  private final UnconfirmedPublishes outbox = new UnconfirmedPublishes(TIMEOUT);
  private final RabbitMessageFactory parcels = new RabbitMessageFactory(new StateHeaders(), 10_000);

  private PendingPublish publish(PendingPublish.Kind kind) {
    RabbitMessage parcel = parcels.of(Envelope.of(new byte[1], null, "", Envelope.NO_METADATA));
    return new PendingPublish(parcel, PublishTarget.toQueue("q"), kind, null, null);
  }

  private PendingPublish written(PendingPublish.Kind kind) {
    assertThat(outbox.offer(publish(kind))).isNull();
    return outbox.take();
  }

  private static long afterTheTimeout() {
    return System.nanoTime() + TIMEOUT.toNanos() + 1;
  }

  @Test
  void aSilentServerIsNoticedEvenAfterItsSendsRanOutOfTime() {
    assertThat(outbox.isUnanswered(afterTheTimeout())).isFalse();
    PendingPublish send = written(PendingPublish.Kind.SEND);
    assertThat(outbox.isUnanswered(System.nanoTime())).isFalse();

    assertThat(outbox.expire(afterTheTimeout())).containsExactly(send);

    assertThat(outbox.isUnanswered(afterTheTimeout())).isTrue();
    assertThat(outbox.answered(1, false)).isEmpty();
    assertThat(outbox.isUnanswered(afterTheTimeout())).isFalse();
  }

  @Test
  void afterAReconnectTheUnconfirmedAreWrittenAgainInOrderUnderNewNumbers() {
    PendingPublish first = written(PendingPublish.Kind.MOVE);
    PendingPublish confirmed = written(PendingPublish.Kind.SEND);
    PendingPublish third = written(PendingPublish.Kind.PATIENT_SEND);
    assertThat(outbox.answered(2, false)).containsExactly(confirmed);

    outbox.restart(false);

    assertThat(outbox.expire(afterTheTimeout())).isEmpty();
    assertThat(List.of(outbox.take(), outbox.take())).containsExactly(first, third);
    assertThat(outbox.answered(2, true)).containsExactly(first, third);
    List.of(first, confirmed, third).forEach(outbox::told);
    assertThat(outbox.isEmpty()).isTrue();
  }

  @Test
  void closingReturnsAPublishThatWasAnsweredButWhoseSenderWasNeverTold() {
    PendingPublish told = written(PendingPublish.Kind.SEND);
    PendingPublish dropped = written(PendingPublish.Kind.SEND);
    outbox.answered(2, true);
    outbox.told(told);

    assertThat(outbox.close()).containsExactly(dropped);
  }
}
