package io.warrenmq.benchmarks;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** The way from a sender to its consumers, through whatever is being measured. */
public interface Pipe {
  /** Runs {@code confirmed} once the message is safe. A refusal must end the trial. */
  void send(byte[] body, Duration delay, Runnable confirmed);

  default void sendAndAwait(byte[] body) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    send(body, Duration.ZERO, () -> done.complete(null));
    done.join();
  }

  static OutgoingMetadata metadataOf(Duration delay) {
    return delay.isZero() ? Envelope.NO_METADATA : OutgoingMetadata.ofDelay(delay);
  }

  /** Makes the pipe. Each consumer passes each body to the handler, and then acks it. */
  interface Opener {
    Pipe open(Consumer<byte[]> handler) throws Exception;
  }

  /** Ends the process, since the trial's own thread may be waiting for good. */
  static void failTrial(Throwable cause) {
    Logger.getLogger(Pipe.class).error("The trial has failed", cause);
    Runtime.getRuntime().halt(1);
  }
}
