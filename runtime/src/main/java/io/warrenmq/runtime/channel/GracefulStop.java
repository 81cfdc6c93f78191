package io.warrenmq.runtime.channel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.channel.consume.IncomingChannels;
import io.warrenmq.runtime.channel.produce.OutgoingChannels;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.jboss.logging.Logger;

/**
 * Hands out no more messages, and lets running handlers and their outputs finish. What is left
 * after the time-out is cut off and given back, and spends no attempt.
 */
final class GracefulStop {
  private static final Logger LOG = Logger.getLogger(GracefulStop.class);
  private static final long POLL_NANOS = Duration.ofMillis(2).toNanos();

  /**
   * How long a stop waits for acks and confirms when no handler runs and none arrives. They may
   * never come: a handler can keep a message, and an output can wait for a full queue.
   */
  private static final long IDLE_WAIT_NANOS = Duration.ofSeconds(2).toNanos();

  /** What a stop may take beyond its time-out, before its caller goes on without it. */
  private static final Duration MARGIN = Duration.ofSeconds(3);

  private final Backend backend;
  private final IncomingChannels incoming;
  private final OutgoingChannels outgoing;

  GracefulStop(Backend backend, IncomingChannels incoming, OutgoingChannels outgoing) {
    this.backend = backend;
    this.incoming = incoming;
    this.outgoing = outgoing;
  }

  /** Works on the executor, since a stop runs the application's code, which may block for good. */
  void run(Duration timeout, Executor executor) {
    try {
      CompletableFuture.runAsync(() -> drain(timeout), executor)
          .get(NANOSECONDS.convert(timeout.plus(MARGIN)), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException | OutOfMemoryError e) {
      LOG.warn("The channels did not stop cleanly; what they hold is given back", e);
    }
  }

  private void drain(Duration timeout) {
    long deadline = System.nanoTime() + NANOSECONDS.convert(timeout);
    try {
      backend.stopDeliveries().join();
    } catch (RuntimeException failure) {
      LOG.debug("The back end has stopped already", failure);
    }
    incoming.beginStop();
    awaitNone(incoming::unsettled, deadline);
    incoming.cutOff();
    outgoing.stop();
    awaitNone(outgoing::unconfirmed, deadline);
  }

  private void awaitNone(IntSupplier open, long deadline) {
    int least = Integer.MAX_VALUE;
    long progress = System.nanoTime();
    for (int left = open.getAsInt(); left > 0; left = open.getAsInt()) {
      long now = System.nanoTime();
      if (left < least || incoming.isBusy()) {
        least = left;
        progress = now;
      }
      if (now - deadline >= 0 || now - progress > IDLE_WAIT_NANOS) {
        return;
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
