package io.warrenmq.runtime.rabbitmq.publish;

import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One parcel on its way to a confirm. The {@link UnconfirmedPublishes}'s lock guards the mutable
 * fields.
 */
public final class PendingPublish {

  /** Who sends, which decides what happens at a limit and when RabbitMQ is away. */
  public enum Kind {
    /** An application's send that fails rather than waits. */
    SEND,
    /** An application's send that waits for room, and for RabbitMQ. */
    WAITING_SEND,
    /** A message that RabbitMQ already has, on its way to another place. It waits for RabbitMQ. */
    MOVE,
    /** A move to a dead-letter queue, which is made if need be. */
    DEAD_LETTER
  }

  final RabbitMessage message;
  final PublishTarget target;
  final Kind kind;
  public final Confirm confirm;

  /** The queue in which it waits for the end of a transaction, if it does. */
  final @Nullable String stagingQueue;

  /** Set while the sender is being told, and after. */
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
