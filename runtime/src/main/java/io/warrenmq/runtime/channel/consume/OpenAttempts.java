package io.warrenmq.runtime.channel.consume;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.support.RateLimitedLog;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** The attempts of one subscription that have not yet ended. Any thread may call it. */
final class OpenAttempts {
  /** What an attempt needs of its subscription. */
  interface Owner {
    /** Warren's own code has thrown, so the subscription's counts cannot be trusted. */
    void reportError(Throwable error);

    void failStream(Throwable failure);

    /** The last open attempt has ended. */
    void drained();
  }

  final ConsumerSpec spec;
  final Owner owner;
  final RateLimitedLog failures;
  final boolean extendsLeases;

  private final HookTimeouts hookTimeouts;
  private final long leaseNanos;
  private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  OpenAttempts(
      ConsumerSpec spec,
      Owner owner,
      RateLimitedLog failures,
      boolean extendsLeases,
      HookTimeouts hookTimeouts,
      Duration lease) {
    this.spec = spec;
    this.owner = owner;
    this.failures = failures;
    this.extendsLeases = extendsLeases;
    this.hookTimeouts = hookTimeouts;
    this.leaseNanos = lease.toNanos();
  }

  Attempt begin(Delivery delivery, Executor background) {
    Attempt attempt = new Attempt(this, delivery, background);
    attempts.add(attempt);
    return attempt;
  }

  void ended(Attempt attempt) {
    attempts.remove(attempt);
    hookTimeouts.watchIfRunning(attempt);
    if (attempts.isEmpty()) {
      owner.drained();
    }
  }

  /** {@link #checkHooks} no longer sees a settled attempt, nor any once this is closed. */
  void hookEntered(Attempt attempt, boolean settled) {
    if (settled || closed) {
      hookTimeouts.watchIfRunning(attempt);
    }
  }

  void hookLeft(Attempt attempt) {
    hookTimeouts.forgetUnlessRunning(attempt);
  }

  /** How long a stop lets the application's code hold an event loop; no limit before a stop. */
  long stopLimitNanos() {
    return hookTimeouts.stopLimitNanos();
  }

  void checkHooks(long nowNanos) {
    attempts.forEach(attempt -> hookTimeouts.check(attempt, nowNanos));
  }

  long leaseNanos() {
    return leaseNanos;
  }

  boolean isEmpty() {
    return attempts.isEmpty();
  }

  /**
   * The attempts whose message a stream or the application keeps: no handler runs, and no output is
   * on its way.
   */
  List<Attempt> idle() {
    return attempts.stream().filter(Attempt::isIdle).toList();
  }

  /** Whether the application is still working on a message. */
  boolean isBusy() {
    return attempts.stream().anyMatch(it -> it.isRunning() || (it.isIdle() && isInStream(it)));
  }

  private boolean isInStream(Attempt attempt) {
    return attempt.isClaimed() && (spec.isStreamMethod() || attempt.streamRestart() != null);
  }

  int claimed() {
    return (int) attempts.stream().filter(Attempt::isClaimed).count();
  }

  void releaseUnlessRunning() {
    attempts.stream().filter(attempt -> !attempt.isRunning()).forEach(Attempt::release);
  }

  /** Cuts off what still runs, and gives back the rest. */
  void cutOff(String why) {
    for (Attempt attempt : attempts) {
      if (attempt.isRunning()) {
        attempt.abandon(why);
      } else {
        attempt.release();
      }
      var unused = attempt.hooks().interrupt();
    }
  }

  void close() {
    closed = true;
    attempts.forEach(hookTimeouts::watchIfRunning);
  }
}
