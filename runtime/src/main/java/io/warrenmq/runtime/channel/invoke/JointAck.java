package io.warrenmq.runtime.channel.invoke;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Acks a message once all its parts, such as a processor's outputs, are acked. One nack nacks it.
 */
final class JointAck {
  private final Message<?> whole;
  private final AtomicInteger open = new AtomicInteger(1);
  private final AtomicBoolean nacked = new AtomicBoolean();

  JointAck(Message<?> whole) {
    this.whole = whole;
  }

  Message<?> join(Message<?> part) {
    open.incrementAndGet();
    AtomicBoolean counted = new AtomicBoolean();
    // The whole goes first, since the part's own function may throw, block or never complete.
    return part.withAckWithMetadata(
            metadata -> both(counted.getAndSet(true) ? done() : seal(), part.ack(metadata)))
        .withNackWithMetadata(
            (reason, metadata) ->
                both(
                    nacked.getAndSet(true) ? done() : whole.nack(reason, metadata),
                    part.nack(reason, metadata)));
  }

  private static CompletionStage<Void> both(
      CompletionStage<Void> one, CompletionStage<Void> other) {
    return one.thenCompose(ignored -> other);
  }

  /** Called once when no more parts will join. */
  CompletionStage<Void> seal() {
    return open.decrementAndGet() == 0 && !nacked.get() ? whole.ack() : done();
  }

  private static CompletionStage<Void> done() {
    return CompletableFuture.completedFuture(null);
  }
}
