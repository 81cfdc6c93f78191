package io.warrenmq.runtime.listener.resp;

import io.netty.channel.Channel;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.delivery.Polled;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.listener.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's {@code DEQUEUE}s, which run one at a time on its event loop. */
final class DequeueCommands {
  private static final int MAX_MESSAGES = 1000;

  /** Freeing a smaller body early is not worth a message to the broker's thread. */
  private static final int LARGE_BODY_BYTES = 1024;

  private final RespProtocol protocol;
  private final Connection connection;
  private final Channel channel;
  private final RequestBacklog backlog;
  private final Supplier<Reply> nil;
  private Waiters.@Nullable Waiter waiter;
  private boolean mayWait = true;

  DequeueCommands(
      RespProtocol protocol, Connection connection, RequestBacklog backlog, Supplier<Reply> nil) {
    this.protocol = protocol;
    this.connection = connection;
    channel = connection.channel();
    this.backlog = backlog;
    this.nil = nil;
  }

  /** Inside {@code MULTI} it never waits, like Redis's blocking commands. */
  CompletableFuture<Reply> start(Request request, boolean inTransaction) {
    Dequeue dequeue = new Dequeue(request, inTransaction);
    dequeue.begin();
    return dequeue.reply;
  }

  /** Ends the current wait and forbids new ones, since the client may have disconnected. */
  void stopWaiting() {
    mayWait = false;
    if (waiter != null) {
      waiter.giveUp();
    }
  }

  private final class Dequeue {
    final CompletableFuture<Reply> reply = new CompletableFuture<>();

    private final Request request;
    private final boolean inTransaction;
    private final String queue;
    private final long deadline;
    private final List<Reply> taken = new ArrayList<>();
    private @Nullable Duration lease;

    /** Zero if there is no {@code COUNT}; the reply is then a single pair. */
    private int count;

    Dequeue(Request request, boolean inTransaction) {
      this.inTransaction = inTransaction;
      this.request = request;
      queue = request.queue();
      Duration wait = null;
      while (request.hasMore()) {
        switch (request.option()) {
          case "NOWAIT" -> wait = onlyWait(wait, Duration.ZERO);
          case "WAIT" -> wait = onlyWait(wait, request.millis("WAIT", 0));
          case "COUNT" -> count = (int) Math.min(request.count(), MAX_MESSAGES);
          case "LEASE" -> lease = request.millis("LEASE", 1);
          default -> throw request.unknown("option");
        }
      }
      deadline = System.nanoTime() + (wait == null ? protocol.dequeueWait : wait).toNanos();
    }

    private static Duration onlyWait(@Nullable Duration before, Duration wait) {
      if (before != null) {
        throw new Refusal("WAIT and NOWAIT exclude each other");
      }
      return wait;
    }

    void begin() {
      if (canWait() && protocol.waiters.anyWaitFor(queue)) {
        // Polling would overtake the clients that are already waiting.
        await();
      } else {
        poll();
      }
    }

    private boolean canWait() {
      return mayWait && !inTransaction && deadline - System.nanoTime() > 0;
    }

    /** How many more messages to take. Identical pipelined commands share one poll. */
    private int wanted() {
      int mostRepeats = inTransaction ? 0 : MAX_MESSAGES - 1;
      return (count > 0 ? count : 1 + backlog.repeatsOf(request, mostRepeats)) - taken.size();
    }

    private void poll() {
      CompletableFuture<List<RemoteDelivery>> polled =
          ReplyQueue.ifNoQueue(
              protocol.api.poll(queue, wanted()).thenApply(Polled::deliveries), List.of());
      var unused =
          polled
              .thenAcceptAsync(this::polled, channel.eventLoop())
              .exceptionally(
                  failure -> {
                    var unusedRelease = polled.thenAccept(Dequeue::releaseUnclaimed);
                    return fail(failure);
                  });
    }

    /** An unclaimed delivery has no lease to lapse, so nothing else would requeue it. */
    private static void releaseUnclaimed(List<RemoteDelivery> deliveries) {
      for (RemoteDelivery delivery : deliveries) {
        if (delivery.claim(() -> {})) {
          delivery.settle(Outcome.RELEASE);
        }
      }
    }

    private void polled(List<RemoteDelivery> deliveries) {
      take(deliveries);
      if (taken.isEmpty() && !deliveries.isEmpty() && channel.isActive()) {
        // The broker revoked them all before the claim. The queue may still hold others.
        poll();
      } else if (taken.isEmpty() && canWait()) {
        await();
      } else {
        answer();
      }
    }

    private void await() {
      Waiters.Waiter mine = protocol.waiters.add(queue);
      waiter = mine;
      Future<?> timer =
          channel
              .eventLoop()
              .schedule(mine::giveUp, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      var unused =
          mine.result
              .thenAcceptAsync(
                  deliveries -> take(mayWait ? deliveries : List.of()), channel.eventLoop())
              .whenComplete(
                  (done, failure) -> {
                    timer.cancel(false);
                    mine.leave();
                  })
              .thenRunAsync(this::waited, channel.eventLoop())
              .exceptionally(this::fail);
    }

    private void waited() {
      if (taken.isEmpty() && canWait()) {
        await();
      } else if (!taken.isEmpty() && wanted() > 0) {
        poll();
      } else {
        answer();
      }
    }

    /** Claims as many deliveries as are wanted, and releases the rest. */
    private void take(List<RemoteDelivery> deliveries) {
      int most = channel.isActive() ? taken.size() + wanted() : 0;
      for (RemoteDelivery delivery : deliveries) {
        if (taken.size() < most) {
          claim(delivery);
        } else {
          delivery.settle(Outcome.RELEASE);
        }
      }
    }

    private void claim(RemoteDelivery delivery) {
      byte[] body = delivery.envelope().body();
      if (protocol.deliveries.claim(delivery)) {
        if (lease != null) {
          delivery.setLease(lease);
        }
        taken.add(Reply.message(delivery.id(), body));
        if (body.length >= LARGE_BODY_BYTES) {
          delivery.passedOn();
        }
      }
    }

    /** Messages already claimed are still delivered when a poll for more fails. */
    private @Nullable Void fail(Throwable failure) {
      if (taken.isEmpty()) {
        reply.completeExceptionally(failure);
      } else {
        var unused =
            CompletableFuture.completedFuture(null)
                .thenRunAsync(this::answer, channel.eventLoop())
                .exceptionally(this::abort);
      }
      return null;
    }

    /** Closes the connection: after a lost reply, the client would mismatch all later ones. */
    private @Nullable Void abort(Throwable failure) {
      reply.completeExceptionally(failure);
      connection.failSoon(failure);
      return null;
    }

    private void answer() {
      if (count > 0) {
        reply.complete(Reply.array(taken));
      } else if (taken.isEmpty()) {
        reply.complete(nil.get());
      } else {
        backlog.drop(taken.size() - 1);
        protocol.operations.add(taken.size() - 1L);
        reply.complete(Reply.each(taken));
      }
    }
  }
}
