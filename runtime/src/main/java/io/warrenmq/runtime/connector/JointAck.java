package io.warrenmq.runtime.connector;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Acks a message once all that came of it are acked and no more can come. One nack nacks it. */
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
    return part.withAckWithMetadata(
            metadata ->
                part.ack(metadata).thenCompose(acked -> counted.getAndSet(true) ? done() : seal()))
        .withNackWithMetadata(
            (reason, metadata) ->
                part.nack(reason, metadata)
                    .thenCompose(
                        ignored -> nacked.getAndSet(true) ? done() : whole.nack(reason, metadata)));
  }

  /** Called once when no more parts will join. */
  CompletionStage<Void> seal() {
    return open.decrementAndGet() == 0 && !nacked.get() ? whole.ack() : done();
  }

  private static CompletionStage<Void> done() {
    return CompletableFuture.completedFuture(null);
  }
}
