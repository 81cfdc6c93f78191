package io.warrenmq.runtime.rabbitmq.publish;

import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One publish, until it is confirmed or refused. The lock of {@link UnconfirmedPublishes} guards
 * the mutable fields.
 */
public final class PendingPublish {

  /** Decides what happens at a full queue, and while RabbitMQ is unreachable. */
  public enum Kind {
    /** An application's send that fails rather than waits. */
    SEND,
    /** An application's send that waits for room, and for RabbitMQ. */
    WAITING_SEND,
    /** A copy of a message that RabbitMQ already has. It waits for RabbitMQ without a timeout. */
    MOVE,
    /** A move to a dead-letter queue, which is made if need be. */
    DEAD_LETTER
  }

  final RabbitMessage message;
  final PublishTarget target;
  final Kind kind;
  public final Confirm confirm;

  /** For a send inside a transaction, the queue that holds it until the outcome. */
  final @Nullable String stagingQueue;

  /** Set before the sender is called back. */
  final AtomicBoolean notified = new AtomicBoolean();

  long order;
  long waitingSinceNanos;
  String exchange = "";
  String routingKey = "";
  boolean returned;
  boolean redeclared;

  /** It was unconfirmed when RabbitMQ closed the channel, so it may be the cause. */
  boolean writeAlone;

  public PendingPublish(
      RabbitMessage message,
      PublishTarget target,
      Kind kind,
      @Nullable String stagingQueue,
      Confirm confirm) {
    this.message = message;
    this.target = target;
    this.kind = kind;
    this.stagingQueue = stagingQueue;
    this.confirm = confirm;
  }

  Destination destination() {
    return target.destination();
  }

  boolean isSend() {
    return kind == Kind.SEND || kind == Kind.WAITING_SEND;
  }
}
