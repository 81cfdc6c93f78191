package io.warrenmq.runtime.channel.consume;

import io.warrenmq.Limits;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.support.Text;
import io.warrenmq.runtime.telemetry.Tracing.Trace;
import io.warrenmq.runtime.transaction.HandlerTransaction;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * One delivery on its way through the application, from its emission until it is settled and its
 * handler has ended. It travels in the message's metadata. Any thread may call it.
 *
 * <p>Once a lapsed lease or a stop has abandoned it, the handler's ack or nack is ignored, since an
 * interrupted handler may return as if its work were done.
 */
public final class Attempt {
  /** One call of a handler with this attempt's message. */
  public interface Call {
    /** Interrupts the call, and cancels what it returned. */
    void abort();

    /** The handler's stack, or null if it waits for an asynchronous result. */
    @Nullable Throwable stackTrace();
  }

  private final OpenAttempts open;
  private final Delivery delivery;
  private final Executor background;
  private final HookWatch hooks = new HookWatch();

  // Changed under this object's lock. In-memory channels can bring one message to several calls.
  private volatile List<Call> calls = List.of();
  private boolean rolledBack;
  private int unstoredOutputs;
  private boolean awaitsOutput;
  private boolean ackedByOutputs;

  private volatile @Nullable Consumer<Throwable> streamRestart;
  private volatile @Nullable HandlerTransaction handlerTransaction;
  private volatile @Nullable Trace trace;
  private volatile boolean handedOver;
  private volatile boolean claimed;

  private volatile boolean settled;
  private volatile boolean abandoned;

  Attempt(OpenAttempts open, Delivery delivery, Executor background) {
    this.open = open;
    this.delivery = delivery;
    this.background = background;
  }

  public static @Nullable Attempt of(Message<?> message) {
    return message instanceof IncomingMessage received
        ? received.attempt()
        : message.getMetadata().get(Attempt.class).orElse(null);
  }

  /**
   * True for the first method that takes the message; false for those behind in-memory channels.
   */
  public boolean handOver() {
    boolean first = !handedOver;
    handedOver = true;
    return first;
  }

  /**
   * The message has entered a stream method behind an in-memory channel; {@code restart} fails it.
   */
  void enteredStream(Consumer<Throwable> restart) {
    streamRestart = restart;
  }

  @Nullable Consumer<Throwable> streamRestart() {
    return streamRestart;
  }

  void traceWith(@Nullable Trace begun) {
    trace = begun;
  }

  @Nullable Trace trace() {
    return trace;
  }

  public synchronized void assign(Call handler) {
    calls =
        calls.isEmpty()
            ? List.of(handler)
            : Stream.concat(calls.stream(), Stream.of(handler)).toList();
  }

  public HookWatch hooks() {
    return hooks;
  }

  /** This thread is about to run a converter, an interceptor or an ack function. */
  public void enterHook() {
    hooks.enter();
    open.hookEntered(this, settled);
  }

  public void leaveHook() {
    hooks.leave();
    open.hookLeft(this);
  }

  long leaseNanos() {
    return open.leaseNanos();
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

  public void handlerEnded(Call handler) {
    boolean failed;
    synchronized (this) {
      calls =
          calls.equals(List.of(handler))
              ? List.of()
              : calls.stream().filter(other -> !other.equals(handler)).toList();
      if (isRunning()) {
        return;
      }
      failed = rolledBack;
    }
    if (abandoned) {
      settle(Outcome.RELEASE);
    } else if (settled) {
      end();
    } else if (failed) {
      failAfterRollback();
    }
  }

  /** From now on an ack counts only if the handler's transaction commits. */
  public void ackOnlyWith(HandlerTransaction transaction) {
    handlerTransaction = transaction;
  }

  CompletionStage<Void> ack() {
    JoinedTransaction sending = TransactionalAcks.ofRunningAck();
    HandlerTransaction handling = handlerTransaction;
    if (sending != null) {
      var unused = sending.committed().thenAccept(this::ackIf);
    } else if (handling != null) {
      var unused = handling.committed().thenAccept(this::ackIf);
    } else {
      ackIf(true);
    }
    return CompletableFuture.completedFuture(null);
  }

  private void ackIf(boolean committed) {
    try {
      if (!committed) {
        failAfterRollback();
      } else if (!abandoned && (claimed || claim())) {
        settle(Outcome.ACK);
      }
    } catch (Throwable error) {
      reportError(error);
    }
  }

  /** While the handler still runs this waits for it, since its own exception or nack says more. */
  private void failAfterRollback() {
    synchronized (this) {
      rolledBack = true;
      if (isRunning()) {
        return;
      }
    }
    nack(TransactionalAcks.rolledBack(), null);
  }

  CompletionStage<Void> nack(Throwable failure, @Nullable Metadata metadata) {
    try {
      fail(failure, Nacks.outcome(failure, metadata));
    } catch (Throwable error) {
      reportError(error);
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
    // Not logged: a retry that the handler asked for, and a dead letter, which the back end logs.
    if (outcome instanceof Outcome.Retry retry && retry.delay() == null) {
      String attempt = toString();
      open.failures.log(failure, () -> attempt + " failed");
    }
    traceEvent(it -> it.failed(failure));
    settle(outcome);
  }

  /** Warren's own code has thrown, so this attempt may never end by itself. */
  public void reportError(Throwable error) {
    open.owner.reportError(error);
  }

  /** Fails the attempt, and interrupts the converter, interceptor or callback that holds it. */
  void cutOffHook(String limit) {
    background.execute(() -> failHook("held it for longer than " + limit));
  }

  private void failHook(String why) {
    WarrenException hung = new WarrenException("A converter, interceptor or callback " + why);
    nack(hung, null);
    abandoned = true;
    open.failures.log(hooks.interrupt(), () -> this + " is cut off. " + hung.getMessage());
    if (hooks.awaitsResult()) {
      open.owner.failStream(hung);
    }
  }

  /**
   * The handler has given its last output, and storing the outputs is sure to settle this attempt.
   */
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

  /** Restarts the lease if the stored outputs did not ack the input, so that it can still lapse. */
  public synchronized void outputAnswered() {
    if (--unstoredOutputs == 0 && awaitsOutput && !ackedByOutputs && !settled) {
      awaitsOutput = false;
      delivery.renewLease();
    }
  }

  /**
   * Extends the lease without limit, since waiting for room downstream must not cost an attempt.
   */
  private void awaitOutput() {
    if (!awaitsOutput && !settled) {
      awaitsOutput = true;
      if (open.extendsLeases) {
        delivery.extendLease(Limits.MAX_DELAY);
      }
    }
  }

  boolean isClaimed() {
    return claimed;
  }

  boolean isRunning() {
    return !calls.isEmpty();
  }

  /** Neither with a handler nor waiting for its output to be stored. */
  synchronized boolean isIdle() {
    return !isRunning() && unstoredOutputs == 0;
  }

  public boolean isAbandoned() {
    return abandoned;
  }

  public boolean cameOnWorker() {
    return open.spec.runsOnWorker();
  }

  private void lapse() {
    abandoned = true;
    try {
      background.execute(() -> abandon("its lease lapsed"));
    } catch (Throwable error) {
      reportError(error);
    }
  }

  /** Aborts the handler. Only its end settles the delivery, so that its group's next one waits. */
  void abandon(String why) {
    if (calls.stream().anyMatch(Attempt::isExiting)) {
      // Or its message would stop the application after every start, for ever.
      nack(new WarrenException("The handler called System.exit"), null);
    }
    abandoned = true;
    traceEvent(it -> it.cutOff(why));
    List<Call> running = calls;
    for (Call handler : running) {
      open.failures.log(handler.stackTrace(), () -> this + " is cut off, since " + why);
      handler.abort();
    }
    if (running.isEmpty() && !settled) {
      open.failures.log(null, () -> this + " was neither acked nor nacked when " + why);
      release();
      WarrenException hung = new WarrenException("The stream held a message until " + why);
      // A stream that hangs would never ask for another message, and only a failure cancels it.
      Consumer<Throwable> restart = streamRestart;
      if (restart != null) {
        restart.accept(hung);
      } else if (open.spec.isStreamMethod()) {
        open.owner.failStream(hung);
      }
    }
  }

  private static boolean isExiting(Call call) {
    Throwable stack = call.stackTrace();
    return stack != null
        && Stream.of(stack.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals("java.lang.Shutdown"));
  }

  void release() {
    settle(Outcome.RELEASE);
  }

  private void settle(Outcome outcome) {
    if (!settled) {
      traceEvent(it -> it.settled(outcome));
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
    traceEvent(Trace::end);
    open.ended(this);
  }

  private void traceEvent(Consumer<Trace> event) {
    Trace traced = trace;
    if (traced != null) {
      event.accept(traced);
    }
  }

  @Override
  public String toString() {
    return "Attempt %d at message %s of queue %s in %s"
        .formatted(
            delivery.attempt(), delivery.id(), Text.quote(delivery.queue()), open.spec.owner());
  }
}
