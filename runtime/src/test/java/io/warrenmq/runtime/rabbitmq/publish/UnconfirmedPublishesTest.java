package io.warrenmq.runtime.rabbitmq.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessageFactory;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnconfirmedPublishesTest {
  private static final Duration TIMEOUT = Duration.ofHours(1);

  private final UnconfirmedPublishes unconfirmed = new UnconfirmedPublishes(TIMEOUT);
  private final RabbitMessageFactory messageFactory =
      new RabbitMessageFactory(new StateHeaders(), 10_000);

  private PendingPublish publish(PendingPublish.Kind kind) {
    RabbitMessage message =
        messageFactory.of(
            Destination.queue("q"), Envelope.of(new byte[1], null, "", Envelope.NO_METADATA));
    return new PendingPublish(message, PublishTarget.toQueue("q"), kind, null, null);
  }

  private PendingPublish written(PendingPublish.Kind kind) {
    assertThat(unconfirmed.offer(publish(kind))).isNull();
    return unconfirmed.take();
  }

  private static long afterTheTimeout() {
    return System.nanoTime() + TIMEOUT.toNanos() + 1;
  }

  @Test
  void aSilentServerIsNoticedEvenAfterItsSendsRanOutOfTime() {
    assertThat(unconfirmed.isUnanswered(afterTheTimeout())).isFalse();
    PendingPublish send = written(PendingPublish.Kind.SEND);
    assertThat(unconfirmed.isUnanswered(System.nanoTime())).isFalse();

    assertThat(unconfirmed.expire(afterTheTimeout())).containsExactly(send);

    assertThat(unconfirmed.isUnanswered(afterTheTimeout())).isTrue();
    assertThat(unconfirmed.answered(1, false)).isEmpty();
    assertThat(unconfirmed.isUnanswered(afterTheTimeout())).isFalse();
  }

  @Test
  void afterAReconnectTheUnconfirmedAreWrittenAgainInOrderUnderNewNumbers() {
    PendingPublish first = written(PendingPublish.Kind.MOVE);
    PendingPublish confirmed = written(PendingPublish.Kind.SEND);
    PendingPublish third = written(PendingPublish.Kind.WAITING_SEND);
    assertThat(unconfirmed.answered(2, false)).containsExactly(confirmed);

    unconfirmed.restart(false);

    assertThat(unconfirmed.expire(afterTheTimeout())).isEmpty();
    assertThat(List.of(unconfirmed.take(), unconfirmed.take())).containsExactly(first, third);
    assertThat(unconfirmed.answered(2, true)).containsExactly(first, third);
    List.of(first, confirmed, third).forEach(unconfirmed::notified);
    assertThat(unconfirmed.isEmpty()).isTrue();
  }

  @Test
  void closingReturnsAPublishThatWasAnsweredButWhoseSenderWasNeverNotified() {
    PendingPublish notified = written(PendingPublish.Kind.SEND);
    PendingPublish dropped = written(PendingPublish.Kind.SEND);
    unconfirmed.answered(2, true);
    unconfirmed.notified(notified);

    assertThat(unconfirmed.close()).containsExactly(dropped);
  }
}
