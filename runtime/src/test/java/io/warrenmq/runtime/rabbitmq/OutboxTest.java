package io.warrenmq.runtime.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.Envelope;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final Duration TIMEOUT = Duration.ofHours(1);

  private final Outbox outbox = new Outbox(TIMEOUT);
  private final Parcels parcels = new Parcels(new WireFormat(), 10_000);

  private Publish publish(Publish.Kind kind) {
    Parcel parcel = parcels.of(Envelope.of(new byte[1], null, "", Envelope.NO_METADATA));
    return new Publish(parcel, Route.toQueue("q"), kind, null, null);
  }

  private Publish written(Publish.Kind kind) {
    assertThat(outbox.offer(publish(kind))).isNull();
    return outbox.take();
  }

  private static long afterTheTimeout() {
    return System.nanoTime() + TIMEOUT.toNanos() + 1;
  }

  @Test
  void aSilentServerIsNoticedEvenAfterItsSendsRanOutOfTime() {
    assertThat(outbox.isUnanswered(afterTheTimeout())).isFalse();
    Publish send = written(Publish.Kind.SEND);
    assertThat(outbox.isUnanswered(System.nanoTime())).isFalse();

    assertThat(outbox.expire(afterTheTimeout())).containsExactly(send);

    assertThat(outbox.isUnanswered(afterTheTimeout())).isTrue();
    assertThat(outbox.answered(1, false)).isEmpty();
    assertThat(outbox.isUnanswered(afterTheTimeout())).isFalse();
  }

  @Test
  void afterAReconnectTheUnconfirmedAreWrittenAgainInOrderUnderNewNumbers() {
    Publish first = written(Publish.Kind.MOVE);
    Publish confirmed = written(Publish.Kind.SEND);
    Publish third = written(Publish.Kind.PATIENT_SEND);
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
    Publish told = written(Publish.Kind.SEND);
    Publish dropped = written(Publish.Kind.SEND);
    outbox.answered(2, true);
    outbox.told(told);

    assertThat(outbox.close()).containsExactly(dropped);
  }
}
