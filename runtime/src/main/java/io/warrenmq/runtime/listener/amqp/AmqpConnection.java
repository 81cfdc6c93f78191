package io.warrenmq.runtime.listener.amqp;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.ConnectionMemory;
import io.warrenmq.runtime.listener.Protocol;
import io.warrenmq.runtime.listener.amqp.topology.DestinationCache;
import io.warrenmq.runtime.listener.amqp.topology.ExclusiveQueues;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.Frame;
import io.warrenmq.runtime.listener.amqp.wire.FrameReader;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One client. Its frames are handled strictly in order: while one awaits the broker, later ones
 * wait and no channel is closed. Confirms and deliveries continue meanwhile.
 */
final class AmqpConnection implements Protocol.Session {
  private static final Logger LOG = Logger.getLogger(AmqpProtocol.class);
  private static final long CLOSE_TIMEOUT_MILLIS = 3_000;

  private enum Stage {
    GREETING,
    HANDSHAKE,
    OPEN,
    /** The application is stopping. Only acks are still handled, until the client's close-ok. */
    STOPPING,
    /** The channels have been released. */
    CLOSING
  }

  final AmqpSocketHandler socket;
  final AmqpHandshake handshake;
  final Confirms confirms;
  final ConsumerScheduler scheduler;
  final DestinationCache destinations;
  final ExclusiveQueues exclusiveQueues;
  final ConnectionMemory memory;

  private final AmqpProtocol protocol;
  private final ListenerApi api;
  private final Connection connection;
  private final IntObjectMap<AmqpChannel> channels = new IntObjectHashMap<>();
  private final ConcurrentLinkedQueue<Runnable> betweenFrames = new ConcurrentLinkedQueue<>();
  private Stage stage = Stage.GREETING;
  private Method method = Method.NONE;
  private @Nullable CompletableFuture<?> awaited;
  private Runnable resume = () -> {};
  private boolean released;

  AmqpConnection(AmqpProtocol protocol, Connection connection) {
    this.protocol = protocol;
    this.connection = connection;
    api = protocol.api;
    socket = new AmqpSocketHandler(connection, this::turn);
    handshake = new AmqpHandshake(connection, socket);
    confirms = new Confirms(protocol.broker, protocol.unconfirmedBytes, socket, handshake);
    scheduler = new ConsumerScheduler(socket);
    destinations = new DestinationCache(api);
    exclusiveQueues = new ExclusiveQueues(api);
    memory =
        new ConnectionMemory(
            connection,
            protocol.maxMessageBytes,
            reason -> ReplyCode.RESOURCE_ERROR.error("%s", reason));
  }

  boolean isOpen() {
    return stage == Stage.OPEN && !socket.hasEnded();
  }

  private boolean isClosing() {
    return stage == Stage.STOPPING || stage == Stage.CLOSING;
  }

  private void turn() {
    // Read before the confirms are sent, so that all earlier confirms precede this reply.
    boolean answered = awaited != null && awaited.isDone();
    confirms.sendAnswers();
    if (answered) {
      awaited = null;
      resume.run();
    }
    boolean exhausted = readFrames();
    if (socket.hasEnded() && awaited == null && (exhausted || confirms.isBlocked())) {
      socket.in.discard();
      var unused = release();
    } else if (isOpen()) {
      scheduler.send();
    }
    confirms.updateBlocked(stage != Stage.CLOSING && !exhausted && mustWaitForRoom());
  }

  /** Returns true if the input is exhausted, and false if the next frame has to wait. */
  private boolean readFrames() {
    while (awaited == null) {
      Runnable task = betweenFrames.poll();
      if (task != null) {
        task.run();
      } else if (socket.hasTooManyUnreadReplies() || mustWaitForRoom()) {
        return false;
      } else if (!readFrame()) {
        return true;
      }
    }
    return false;
  }

  private boolean mustWaitForRoom() {
    return stage == Stage.OPEN
        && !confirms.hasRoom()
        && (socket.in.isNext(Method.BASIC_PUBLISH) || socket.in.isNext(Method.TX_COMMIT));
  }

  private boolean readFrame() {
    AmqpChannel channel = null;
    try {
      if (stage == Stage.GREETING) {
        return greet();
      }
      Frame frame = socket.in.next();
      if (frame == null) {
        return false;
      }
      channel = channels.get(frame.channel());
      boolean isContent = frame.type() == Frame.HEADER || frame.type() == Frame.BODY;
      method = isContent ? Method.BASIC_PUBLISH : Method.NONE;
      if (frame.type() == Frame.METHOD) {
        method = frame.payload().method();
      }
      if (frame.type() != Frame.HEARTBEAT) {
        handle(frame, channel);
      }
    } catch (AmqpException error) {
      fail(channel, error, method);
    }
    return true;
  }

  private boolean greet() {
    if (socket.in.bufferedBytes() < FrameReader.PROTOCOL_HEADER_BYTES) {
      return false;
    }
    if (socket.in.readProtocolHeader()) {
      stage = Stage.HANDSHAKE;
      handshake.start();
    } else {
      socket.out.protocolHeader();
      hangUp();
    }
    return stage == Stage.HANDSHAKE;
  }

  private void handle(Frame frame, @Nullable AmqpChannel channel) {
    if (frame.channel() == 0 && method == Method.CONNECTION_CLOSE) {
      await(
          null,
          release(),
          released -> {
            socket.out.method(0, Method.CONNECTION_CLOSE_OK).end();
            hangUp();
          });
    } else if (isClosing()) {
      if (method == Method.CONNECTION_CLOSE_OK) {
        hangUp();
      } else if (channel != null && method == Method.BASIC_ACK) {
        // The ack was in transit when the application began to stop.
        channel.dispatch(method, frame.payload());
      }
    } else if (channel != null) {
      channel.accept(frame, method);
    } else if (stage == Stage.HANDSHAKE && frame.channel() == 0) {
      stage = handshake.accept(method, frame.payload()) ? Stage.OPEN : stage;
    } else if (method != Method.CHANNEL_CLOSE_OK) {
      // A stray close-ok is normal when both sides closed the channel at the same time.
      openChannel(frame.channel());
    }
  }

  private void openChannel(int number) {
    if (stage != Stage.OPEN || number == 0 || method != Method.CHANNEL_OPEN) {
      throw ReplyCode.CHANNEL_ERROR.error(
          "got %s on channel %d, which is not open", method, number);
    }
    if (number > handshake.maxChannel()) {
      throw ReplyCode.NOT_ALLOWED.error(
          "channel %d is over the channel_max of %d", number, handshake.maxChannel());
    }
    channels.put(number, new AmqpChannel(protocol, this, number));
    socket.out.method(number, Method.CHANNEL_OPEN_OK).longString("").end();
  }

  void forget(int channel) {
    channels.remove(channel);
  }

  /** Pauses the handling of frames until {@code answer} has completed and {@code then} has run. */
  <T> void await(@Nullable AmqpChannel channel, CompletableFuture<T> answer, Consumer<T> then) {
    awaited = answer;
    resume =
        () -> {
          try {
            then.accept(AmqpErrors.resultOf(answer));
          } catch (AmqpException error) {
            if (isClosing()) {
              connection.close();
            }
            fail(channel, error, method);
          }
        };
    var unused = answer.whenComplete((result, failure) -> socket.wake());
  }

  /** Runs the task when no frame is being handled. Any thread may call it. */
  void betweenFrames(Runnable task) {
    try {
      betweenFrames.add(task);
      socket.wake();
    } catch (OutOfMemoryError e) {
      socket.abort(e);
    }
  }

  void fail(@Nullable AmqpChannel channel, AmqpException error, Method cause) {
    if (isClosing()) {
      return;
    }
    boolean channelOnly = channel != null && error.closesOnlyTheChannel();
    LOG.logf(
        channelOnly ? Logger.Level.DEBUG : Logger.Level.WARN,
        "Closing %s of the AMQP client at %s: %s",
        channelOnly ? "a channel" : "the connection",
        connection.channel().remoteAddress(),
        error.getMessage());
    if (channel != null && channelOnly) {
      channel.close(error, cause);
    } else {
      var unused = release();
      sendClose(error, cause);
    }
  }

  private void sendClose(AmqpException error, Method cause) {
    confirms.silence();
    socket.out.close(0, error, cause);
    socket.after(CLOSE_TIMEOUT_MILLIS, connection::close);
  }

  private void hangUp() {
    var unused = release();
    socket.in.discard();
    confirms.silence();
    socket.out.flush();
    connection.closeAfterClient();
    socket.after(CLOSE_TIMEOUT_MILLIS, connection::close);
  }

  /** Requeues messages, deletes exclusive queues, and completes once that and acks are synced. */
  private CompletableFuture<Void> release() {
    if (released) {
      return completedFuture(null);
    }
    boolean byClient = stage != Stage.STOPPING;
    stage = Stage.CLOSING;
    channels.values().forEach(channel -> channel.release(byClient));
    boolean usedBroker = confirms.hasPending() || !channels.isEmpty();
    channels.clear();
    CompletableFuture<Void> stored =
        CompletableFuture.allOf(
            exclusiveQueues.deleteAll(), usedBroker ? api.synced() : completedFuture(null));
    // Set last, so that the next turn repeats a release that has failed halfway.
    released = true;
    return stored;
  }

  @Override
  public void stop() {
    betweenFrames(
        () -> {
          if (stage == Stage.OPEN) {
            stage = Stage.STOPPING;
            AmqpException stopping =
                ReplyCode.CONNECTION_FORCED.error("the application is stopping");
            await(null, api.synced(), synced -> sendClose(stopping, Method.NONE));
          } else if (stage != Stage.CLOSING) {
            hangUp();
          }
        });
  }
}
