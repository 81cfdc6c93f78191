package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection's publishes that the broker has yet to answer. Their bytes are bounded, and past
 * the bound the connection's input waits, which is all that slows a fast or a blocked publisher.
 */
final class Confirms {
  private static final long WINDOW_BYTES = 4 << 20;
  private static final long ALL_WINDOWS_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);
  private static final long RECHECK_MILLIS = 100;

  private final AmqpProtocol protocol;
  private final AmqpSocketHandler socket;
  private final AmqpHandshake handshake;
  private final ListenerApi.Publisher publisher;
  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private final List<PublishMethods> toAck = new ArrayList<>();
  private @Nullable CompletableFuture<Void> drained;
  private long pendingBytes;
  private boolean recheckScheduled;
  private boolean reportedBlocked;
  private boolean silent;

  Confirms(AmqpProtocol protocol, AmqpSocketHandler socket, AmqpHandshake handshake) {
    this.protocol = protocol;
    this.socket = socket;
    this.handshake = handshake;
    publisher = protocol.api.publisher(WhenFull.WAIT, null);
  }

  /** One publish. The broker's thread answers it. */
  private final class Pending implements Confirm {
    final PublishMethods from;
    final long sequence;
    final long bytes;
    final @Nullable ContentAssembler returnable;
    @Nullable WarrenException refusal;
    volatile boolean answered;

    Pending(PublishMethods from, PublishedMessage publish, long sequence) {
      this.from = from;
      this.sequence = sequence;
      returnable = publish.content().mandatory ? publish.content() : null;
      bytes = publish.memoryBytes() * (returnable == null ? 1 : 2);
    }

    @Override
    public void stored(MessageId id) {
      answer();
    }

    @Override
    public void refused(WarrenException reason) {
      refusal = reason;
      answer();
    }

    private void answer() {
      protocol.unconfirmedBytes.addAndGet(-bytes);
      answered = true;
      socket.wake();
    }
  }

  boolean hasRoom() {
    return pendingBytes < WINDOW_BYTES && protocol.unconfirmedBytes.get() < ALL_WINDOWS_BYTES;
  }

  boolean hasPending() {
    return !pending.isEmpty();
  }

  /** Whether the broker takes no publishes, so that waiting for room could take any time. */
  boolean isBlocked() {
    return protocol.broker.status().isFull();
  }

  void send(PublishMethods from, PublishedMessage publish, long sequence) {
    Pending sent = new Pending(from, publish, sequence);
    pending.add(sent);
    pendingBytes += sent.bytes;
    protocol.unconfirmedBytes.addAndGet(sent.bytes);
    try {
      publisher.publish(
          publish.content().destination(), publish.envelope(), publish.publication(), sent);
    } catch (RuntimeException | Error e) {
      // No answer will come, and bytes that stayed counted would hold up every other publisher.
      if (!sent.answered) {
        pending.removeLast();
        pendingBytes -= sent.bytes;
        protocol.unconfirmedBytes.addAndGet(-sent.bytes);
      }
      throw e;
    }
  }

  /** Completes when all that was sent has been answered, and fails if the client goes first. */
  CompletableFuture<Void> whenDrained() {
    drained = new CompletableFuture<>();
    socket.wake();
    return drained;
  }

  /** Passes on the answers that have come. */
  void sendAnswers() {
    while (!pending.isEmpty() && pending.getFirst().answered) {
      Pending first = pending.removeFirst();
      pendingBytes -= first.bytes;
      if (!silent && first.from.answered(first.sequence, first.refusal, first.returnable)) {
        toAck.add(first.from);
      }
    }
    toAck.forEach(PublishMethods::ackStored);
    toAck.clear();
    if (drained != null && pending.isEmpty()) {
      drained.complete(null);
      drained = null;
    } else if (drained != null && socket.hasEnded() && isBlocked()) {
      drained.completeExceptionally(ReplyCode.RESOURCE_ERROR.error("the broker is full"));
      drained = null;
    }
  }

  /** Nothing may follow the connection's close. */
  void silence() {
    silent = true;
  }

  /**
   * Tells the client when its publishes are blocked, and when no longer. Nothing announces that, or
   * that other connections have made room, so it looks again from time to time while any wait.
   */
  void updateBlocked(boolean inputWaitsForRoom) {
    boolean waiting =
        inputWaitsForRoom || (hasPending() && (drained != null || !socket.hasEnded()));
    boolean blocked = waiting && isBlocked();
    if (blocked != reportedBlocked
        && !silent
        && handshake.clientUnderstands("connection.blocked")) {
      reportedBlocked = blocked;
      if (blocked) {
        socket.out.method(0, Method.CONNECTION_BLOCKED).shortString("low on disk or memory").end();
      } else {
        socket.out.method(0, Method.CONNECTION_UNBLOCKED).end();
      }
    }
    if (waiting && !recheckScheduled) {
      recheckScheduled = true;
      socket.after(
          RECHECK_MILLIS,
          () -> {
            recheckScheduled = false;
            socket.wake();
          });
    }
  }
}
