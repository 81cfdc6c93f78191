package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Frame;
import io.warrenmq.runtime.listener.amqp.wire.FrameWriter;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One AMQP channel. Dispatches each method to the class that handles it. */
final class AmqpChannel {
  final int number;
  private final AmqpConnection connection;
  private final ListenerApi api;
  private final FrameWriter out;
  private final QueueMethods queues;
  private final ExchangeMethods exchanges;
  private final Unacked unacked;
  private final ConsumeMethods consuming;
  private final PublishMethods publishing;
  private @Nullable TxMethods tx;

  /** After {@code channel.close} is sent, only the client's close or close-ok is handled. */
  private boolean closed;

  AmqpChannel(AmqpProtocol protocol, AmqpConnection connection, int number) {
    this.connection = connection;
    this.number = number;
    out = connection.socket.out;
    api = protocol.api;
    queues = new QueueMethods(this, protocol.broker, connection.exclusiveQueues);
    exchanges = new ExchangeMethods(this, api, queues);
    unacked = new Unacked(this);
    consuming = new ConsumeMethods(this, connection, api, queues, unacked);
    publishing = new PublishMethods(this, protocol, connection, consuming);
  }

  boolean isClosed() {
    return closed;
  }

  /** Null unless the channel is transactional. */
  @Nullable TxMethods tx() {
    return tx;
  }

  void accept(Frame frame, Method method) {
    if (closed) {
      acceptAfterClose(method);
    } else if (frame.type() != Frame.METHOD || publishing.expectsContent()) {
      publishing.content(frame);
    } else {
      dispatch(method, frame.payload());
    }
  }

  void dispatch(Method method, Fields in) {
    switch (method) {
      case BASIC_PUBLISH -> publishing.publish(in);
      case BASIC_ACK, BASIC_NACK, BASIC_REJECT -> {
        unacked.settle(method, in);
        consuming.roomFreed();
      }
      case BASIC_RECOVER, BASIC_RECOVER_ASYNC -> {
        unacked.recover(in);
        consuming.roomFreed();
        replyUnless(method == Method.BASIC_RECOVER_ASYNC, Method.BASIC_RECOVER_OK);
      }
      case BASIC_QOS -> consuming.qos(in);
      case BASIC_CONSUME -> consuming.consume(in);
      case BASIC_CANCEL -> consuming.cancel(in);
      case BASIC_CANCEL_OK -> {}
      case BASIC_GET -> consuming.get(in);
      case QUEUE_DECLARE -> queues.declare(in);
      case QUEUE_PURGE -> queues.purge(in);
      case QUEUE_DELETE -> queues.delete(in);
      case QUEUE_BIND -> exchanges.bindQueue(in);
      case QUEUE_UNBIND -> exchanges.unbindQueue(in);
      case EXCHANGE_DECLARE -> exchanges.declare(in);
      case EXCHANGE_DELETE -> exchanges.delete(in);
      case EXCHANGE_BIND -> exchanges.bindExchange(in);
      case EXCHANGE_UNBIND -> exchanges.unbindExchange(in);
      case CONFIRM_SELECT -> selectConfirms(in);
      case TX_SELECT -> selectTx();
      case TX_COMMIT -> selectedTx().commit(publishing);
      case TX_ROLLBACK -> {
        selectedTx().rollBack();
        reply(Method.TX_ROLLBACK_OK).end();
      }
      case CHANNEL_FLOW -> flow(in);
      case CHANNEL_CLOSE -> closeForClient();
      case CHANNEL_OPEN -> throw ReplyCode.CHANNEL_ERROR.error("second 'channel.open' seen");
      // Clients written for AMQP 0-8 ask for a ticket, which nothing checks.
      case ACCESS_REQUEST -> reply(Method.ACCESS_REQUEST_OK).shortInt(1).end();
      default ->
          throw ReplyCode.COMMAND_INVALID.error("%s is not for a client to send here", method);
    }
  }

  private void acceptAfterClose(Method method) {
    if (method == Method.CHANNEL_CLOSE) {
      reply(Method.CHANNEL_CLOSE_OK).end();
    }
    if (method == Method.CHANNEL_CLOSE || method == Method.CHANNEL_CLOSE_OK) {
      connection.forget(number);
    }
  }

  private void selectConfirms(Fields in) {
    if (tx != null) {
      throw ReplyCode.PRECONDITION_FAILED.error("cannot switch from tx to confirm mode");
    }
    publishing.startConfirming();
    replyUnless(in.bits().get(0), Method.CONFIRM_SELECT_OK);
  }

  private void selectTx() {
    if (publishing.isConfirming()) {
      throw ReplyCode.PRECONDITION_FAILED.error("cannot switch from confirm to tx mode");
    }
    if (tx == null) {
      tx = new TxMethods(this, connection.memory, connection.confirms, unacked);
    }
    reply(Method.TX_SELECT_OK).end();
  }

  private TxMethods selectedTx() {
    if (tx == null) {
      throw ReplyCode.PRECONDITION_FAILED.error("channel is not transactional");
    }
    return tx;
  }

  private void flow(Fields in) {
    if (!in.bits().get(0)) {
      throw ReplyCode.NOT_IMPLEMENTED.error("active=false");
    }
    reply(Method.CHANNEL_FLOW_OK).bit(true).end();
  }

  FrameWriter reply(Method method) {
    return out.method(number, method);
  }

  /** For a reply that has no fields. */
  void replyUnless(boolean noWait, Method method) {
    if (!noWait) {
      reply(method).end();
    }
  }

  void content(byte[] properties, byte[] body) {
    out.content(number, properties, body);
  }

  <T> void await(CompletableFuture<T> answer, Consumer<T> then) {
    connection.await(this, answer, then);
  }

  /** As {@link #await}, until all earlier acks and publishes are on disk. */
  void awaitSync(Runnable then) {
    await(api.synced(), synced -> then.run());
  }

  /** Fails the channel from outside the handling of a frame. Any thread may call it. */
  void failSoon(AmqpException error, Method cause) {
    connection.betweenFrames(
        () -> {
          if (!closed) {
            connection.fail(this, error, cause);
          }
        });
  }

  void close(AmqpException error, Method cause) {
    release(true);
    closed = true;
    out.close(number, error, cause);
  }

  /** Sends close-ok only once the channel's acks and publishes are on disk. */
  private void closeForClient() {
    release(true);
    awaitSync(
        () -> {
          closed = true;
          acceptAfterClose(Method.CHANNEL_CLOSE);
        });
  }

  /** Requeues all unacked messages. That spends attempts only if the client caused the close. */
  void release(boolean byClient) {
    publishing.abandonContent();
    if (tx != null) {
      tx.rollBack();
    }
    if (byClient) {
      unacked.failCounted();
    }
    // Subscriptions first: each requeues its messages in one step, which keeps their order.
    consuming.closeAll();
    unacked.releaseAll();
  }
}
