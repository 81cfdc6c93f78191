package io.warrenmq.runtime.channel.produce;

import io.warrenmq.BrokerFullException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.send.SendBudget;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy;
import org.jspecify.annotations.Nullable;

/** What an emitter does with a send past {@code max-unconfirmed-bytes}: its {@code @OnOverflow}. */
final class Overflow {
  /** A send that is encoded, and waits for the decision. */
  interface Candidate {
    /** {@code whenReleased} runs once the send no longer counts against the limit. */
    void accept(@Nullable Runnable whenReleased);

    /** Fails the send, and throws at a caller that gets no result. */
    void reject(WarrenException reason);

    /** Fails the send, as the emitter's strategy asks. */
    void drop(WarrenException reason);
  }

  private final Strategy strategy;
  private final long bufferSize;
  private final SendBudget.Account budget;
  private final BackgroundTasks background;
  private final AtomicLong buffered = new AtomicLong();
  private final AtomicReference<@Nullable Candidate> latest = new AtomicReference<>();
  private volatile boolean failed;

  Overflow(
      Strategy strategy, long bufferSize, SendBudget.Account budget, BackgroundTasks background) {
    this.strategy = strategy;
    this.bufferSize = bufferSize;
    this.budget = budget;
    this.background = background;
  }

  void decide(Candidate send) {
    if (hasRoom()) {
      dropLatest(null);
      send.accept(null);
      return;
    }
    switch (strategy) {
      case NONE, THROW_EXCEPTION -> send.reject(budget.refusal());
      case UNBOUNDED_BUFFER -> send.accept(null);
      case BUFFER -> buffer(send);
      case DROP -> send.drop(budget.refusal());
      case LATEST -> keepLatest(send);
      case FAIL -> {
        failed = true;
        send.reject(
            new BrokerFullException(
                "The emitter has overflowed, and its @OnOverflow(FAIL) ends it for good. "
                    + budget.refusal().getMessage()));
      }
    }
  }

  /** The strategies that never refuse by choice let a thread wait that may block. */
  private boolean hasRoom() {
    if (strategy == Strategy.NONE || strategy == Strategy.UNBOUNDED_BUFFER) {
      return budget.awaitRoom();
    }
    return !failed && !budget.isFull();
  }

  private void buffer(Candidate send) {
    if (buffered.incrementAndGet() <= bufferSize) {
      send.accept(buffered::decrementAndGet);
    } else {
      buffered.decrementAndGet();
      send.reject(budget.refusal());
    }
  }

  private void keepLatest(Candidate send) {
    if (!dropLatest(send)) {
      sendLatestOnRoom();
    }
  }

  private boolean dropLatest(@Nullable Candidate newer) {
    Candidate older = strategy == Strategy.LATEST ? latest.getAndSet(newer) : null;
    if (older != null) {
      older.drop(budget.refusal());
    }
    return older != null;
  }

  private void sendLatestOnRoom() {
    CompletableFuture<Void> released = budget.whenReleased();
    if (budget.isFull()) {
      var unused = released.thenRunAsync(this::sendLatestOnRoom, background);
      return;
    }
    Candidate send = latest.getAndSet(null);
    if (send != null) {
      send.accept(null);
    }
  }

  /** Whether the spec has even a call that returns a stage throw. */
  boolean throwsAtEveryCaller() {
    return strategy != Strategy.NONE;
  }

  boolean hasFailed() {
    return failed;
  }

  boolean hasRequests() {
    return !failed && budget.hasRoom();
  }
}
