package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.send.RemotePublisher;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One connection's publishes that the broker has not yet stored or refused. Past a limit on their
 * bytes the connection stops reading, which is the only backpressure on a publisher.
 */
final class Confirms {
  private static final long WINDOW_BYTES = 4 << 20;
  private static final long ALL_WINDOWS_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);
  private static final long RECHECK_MILLIS = 100;

  private final EmbeddedBackend broker;
  private final AtomicLong allPendingBytes;
  private final AmqpSocketHandler socket;
  private final AmqpHandshake handshake;
  private final RemotePublisher publisher;
  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private final List<PublishMethods> toAck = new ArrayList<>();
  private @Nullable CompletableFuture<Void> drained;
  private long pendingBytes;
  private boolean recheckScheduled;
  private boolean reportedBlocked;
  private boolean silent;

  Confirms(
      EmbeddedBackend broker,
      AtomicLong allPendingBytes,
      AmqpSocketHandler socket,
      AmqpHandshake handshake) {
    this.broker = broker;
    this.allPendingBytes = allPendingBytes;
    this.socket = socket;
    this.handshake = handshake;
    publisher = broker.listenerApi().publisher(WhenFull.WAIT, null);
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
      allPendingBytes.addAndGet(-bytes);
      answered = true;
      socket.wake();
    }
  }

  boolean hasRoom() {
    return pendingBytes < WINDOW_BYTES && allPendingBytes.get() < ALL_WINDOWS_BYTES;
  }

  boolean hasPending() {
    return !pending.isEmpty();
  }

  /** Whether the broker is full, so that a wait for room may never end. */
  boolean isBlocked() {
    return broker.status().isFull();
  }

  void send(PublishMethods from, PublishedMessage publish, long sequence) {
    Pending sent = new Pending(from, publish, sequence);
    pending.add(sent);
    pendingBytes += sent.bytes;
    allPendingBytes.addAndGet(sent.bytes);
    try {
      publisher.publish(
          publish.content().destination(), publish.envelope(), publish.amqpProperties(), sent);
    } catch (RuntimeException | Error e) {
      // No answer will come, and bytes that stayed counted would hold up every other publisher.
      if (!sent.answered) {
        pending.removeLast();
        pendingBytes -= sent.bytes;
        allPendingBytes.addAndGet(-sent.bytes);
      }
      throw e;
    }
  }

  /** Completes once no publish is pending. Fails if the client disconnects from a full broker. */
  CompletableFuture<Void> whenDrained() {
    drained = new CompletableFuture<>();
    socket.wake();
    return drained;
  }

  /** Sends the acks, nacks and returns of the answered publishes, in order. */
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

  /** No frame may be sent after {@code connection.close}. */
  void silence() {
    silent = true;
  }

  /**
   * Sends {@code connection.blocked} and {@code unblocked}. No event signals that change, or that
   * other connections have freed room, so this polls while any publish waits.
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
