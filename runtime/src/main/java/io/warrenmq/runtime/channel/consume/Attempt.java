package io.warrenmq.runtime.channel.consume;

import io.warrenmq.Limits;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.channel.invoke.HandlerCall;
import io.warrenmq.runtime.channel.produce.OtherConnectorAcks;
import io.warrenmq.runtime.support.Text;
import io.warrenmq.runtime.telemetry.Tracing.Trace;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * One delivery on its way through the application, from its emission until it is settled and its
 * handler has ended. It travels in the message's metadata. Any thread may call it.
 *
 * <p>Once it is abandoned, by a lapse or a stop, what the handler says no longer counts: an
 * interrupted handler may return as if its work were done.
 */
public final class Attempt {
  private final QueueSubscription consumer;
  private final Delivery delivery;
  private final HookWatch hooks = new HookWatch();

  // Changed under this object's lock. In-memory channels can bring it to several handlers.
  private volatile List<HandlerCall> invocations = List.of();
  private boolean undone;
  private int unstoredOutputs;
  private boolean awaitsOutput;
  private boolean ackedByOutputs;

  private volatile @Nullable RestartableInput relay;
  private volatile @Nullable Trace trace;
  private volatile boolean handedOver;
  private volatile boolean claimed;

  private volatile boolean settled;
  private volatile boolean abandoned;

  Attempt(QueueSubscription consumer, Delivery delivery) {
    this.consumer = consumer;
    this.delivery = delivery;
  }

  public static @Nullable Attempt of(Message<?> message) {
    return message instanceof IncomingMessage received
        ? received.attempt()
        : message.getMetadata().get(Attempt.class).orElse(null);
  }

  /** False for a method that gets it through an earlier one and an in-memory channel. */
  public boolean handOver() {
    boolean first = !handedOver;
    handedOver = true;
    return first;
  }

  /** It has entered the method that this relay feeds. */
  void passedThrough(RestartableInput last) {
    relay = last;
  }

  @Nullable RestartableInput relay() {
    return relay;
  }

  void traceWith(@Nullable Trace begun) {
    trace = begun;
  }

  @Nullable Trace trace() {
    return trace;
  }

  public synchronized void assign(HandlerCall handler) {
    invocations =
        invocations.isEmpty()
            ? List.of(handler)
            : Stream.concat(invocations.stream(), Stream.of(handler)).toList();
  }

  public HookWatch hooks() {
    return hooks;
  }

  /** This thread is about to run a converter, an interceptor or an ack function. */
  public void enterHook() {
    hooks.enter();
    if (settled || consumer.isClosed()) {
      consumer.lateHooks().watchIfRunning(this);
    }
  }

  /** For the timer's thread. */
  void checkHooks(long nowNanos) {
    if (hooks.hasRunFor(consumer.hookLimitNanos(), nowNanos)) {
      String limit = consumer.limitsHooksByLease() ? "its lease" : "a stop may wait";
      consumer.background().fork(() -> cutOffHook("held it for longer than " + limit));
    }
  }

  public String queue() {
    return delivery.queue();
  }

  /** Starts the lease. False if the message was taken back or cut off, and must not be handled. */
  public boolean claim() {
    hooks.leave();
    if (!claimed) {
      claimed = delivery.claim(this::lapse);
      if (!claimed) {
        markSettled();
      }
    }
    return claimed && !abandoned;
  }

  public void handlerEnded(HandlerCall handler) {
    boolean failed;
    synchronized (this) {
      invocations =
          invocations.equals(List.of(handler))
              ? List.of()
              : invocations.stream().filter(other -> !other.equals(handler)).toList();
      if (isRunning()) {
        return;
      }
      failed = undone;
    }
    if (abandoned) {
      settle(Outcome.RELEASE);
    } else if (settled) {
      end();
    } else if (failed) {
      undo();
    }
  }

  CompletionStage<Void> ack() {
    JoinedTransaction transaction = OtherConnectorAcks.ofRunningAck();
    if (transaction == null) {
      ackIf(true);
    } else {
      var unused = transaction.committed().thenAccept(this::ackIf);
    }
    return CompletableFuture.completedFuture(null);
  }

  private void ackIf(boolean committed) {
    try {
      if (!committed) {
        undo();
      } else if (!abandoned && (claimed || claim())) {
        settle(Outcome.ACK);
      }
    } catch (Throwable error) {
      broke(error);
    }
  }

  /** A handler that still runs may yet give a better reason, or a wait of its own choice. */
  private void undo() {
    synchronized (this) {
      undone = true;
      if (isRunning()) {
        return;
      }
    }
    nack(OtherConnectorAcks.rolledBack(), null);
  }

  CompletionStage<Void> nack(Throwable failure, @Nullable Metadata metadata) {
    try {
      fail(failure, Nacks.outcome(failure, metadata));
    } catch (Throwable error) {
      broke(error);
    }
    return CompletableFuture.completedFuture(null);
  }

  void failToRead(Throwable failure) {
    fail(failure, Nacks.ofReading(failure));
  }

  private void fail(Throwable failure, Outcome outcome) {
    if (abandoned || settled) {
      return;
    }
    // A wait that the handler chose is no news, and the back end logs each dead letter.
    if (outcome instanceof Outcome.Retry retry && retry.delay() == null) {
      String attempt = toString();
      consumer.failures().log(failure, () -> attempt + " failed");
    }
    tell(it -> it.failed(failure));
    settle(outcome);
  }

  /** Warren's own code has thrown, so this attempt may never end by itself. */
  public void broke(Throwable error) {
    consumer.broke(error);
  }

  /** Fails the attempt, and interrupts the converter, interceptor or callback that holds it. */
  private void cutOffHook(String why) {
    WarrenException hung = new WarrenException("A converter, interceptor or callback " + why);
    nack(hung, null);
    abandoned = true;
    consumer.failures().log(hooks.interrupt(), () -> this + " is cut off. " + hung.getMessage());
    if (hooks.awaitsResult()) {
      consumer.failStream(hung);
    }
  }

  /** The handler has given its last output, and their acks are sure to settle this. */
  public synchronized void leaveToOutputs() {
    ackedByOutputs = true;
    awaitOutput();
  }

  /** An output that carries this attempt's metadata is on its way to the back end. */
  public synchronized void outputSent(boolean holdsUpHandler) {
    unstoredOutputs++;
    if (holdsUpHandler || !isRunning()) {
      awaitOutput();
    }
  }

  /** If the outputs did not pass their acks on, only a lapse can end the attempt. */
  public synchronized void outputAnswered() {
    if (--unstoredOutputs == 0 && awaitsOutput && !ackedByOutputs && !settled) {
      awaitsOutput = false;
      delivery.renewLease();
    }
  }

  /** Waiting for room downstream must not cost an attempt. */
  private void awaitOutput() {
    if (!awaitsOutput && !settled) {
      awaitsOutput = true;
      if (consumer.extendsLeases()) {
        delivery.extendLease(Limits.MAX_DELAY);
      }
    }
  }

  boolean isClaimed() {
    return claimed;
  }

  boolean isRunning() {
    return !invocations.isEmpty();
  }

  /** Neither with a handler nor waiting for its output to be stored. */
  synchronized boolean isLoose() {
    return !isRunning() && unstoredOutputs == 0;
  }

  public boolean isAbandoned() {
    return abandoned;
  }

  public boolean cameOnWorker() {
    return consumer.runsOnWorker();
  }

  private void lapse() {
    abandoned = true;
    try {
      consumer.background().fork(() -> abandon("its lease lapsed"));
    } catch (Throwable error) {
      broke(error);
    }
  }

  /** Ends the handler. The delivery is settled only once it has ended, since its group waits. */
  void abandon(String why) {
    abandoned = true;
    tell(it -> it.cutOff(why));
    List<HandlerCall> running = invocations;
    for (HandlerCall handler : running) {
      consumer.failures().log(handler.whereItStands(), () -> this + " is cut off, since " + why);
      handler.abort();
    }
    if (running.isEmpty() && !settled) {
      consumer.failures().log(null, () -> this + " was neither acked nor nacked when " + why);
      release();
      WarrenException hung = new WarrenException("The stream held a message until " + why);
      RestartableInput last = relay;
      if (last == null) {
        consumer.restartStream(hung);
      } else {
        last.restartStream(hung);
      }
    }
  }

  void release() {
    settle(Outcome.RELEASE);
  }

  private void settle(Outcome outcome) {
    if (!settled) {
      tell(it -> it.settled(outcome));
      delivery.settle(outcome);
    }
    markSettled();
  }

  private void markSettled() {
    settled = true;
    if (!isRunning()) {
      end();
    }
  }

  private void end() {
    tell(Trace::end);
    consumer.forget(this);
  }

  private void tell(java.util.function.Consumer<Trace> news) {
    Trace traced = trace;
    if (traced != null) {
      news.accept(traced);
    }
  }

  @Override
  public String toString() {
    return "Attempt %d at message %s of queue %s in %s"
        .formatted(
            delivery.attempt(), delivery.id(), Text.quote(delivery.queue()), consumer.owner());
  }
}
