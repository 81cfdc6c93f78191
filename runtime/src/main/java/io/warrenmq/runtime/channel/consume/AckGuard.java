package io.warrenmq.runtime.channel.consume;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a message's ack and nack across code that turns it into another, such as an interceptor.
 * That code may build the new message from scratch, or give it functions that throw.
 */
public final class AckGuard {
  private final Message<?> original;
  private final Consumer<@Nullable Throwable> onAnswer;
  private final AtomicBoolean answered = new AtomicBoolean();

  /** {@code onAnswer} hears of each ack, with null, and of each nack. */
  public AckGuard(Message<?> original, Consumer<@Nullable Throwable> onAnswer) {
    this.original = original;
    this.onAnswer = onAnswer;
  }

  public AckGuard(Message<?> original) {
    this(original, failure -> {});
  }

  /** The message to hand to that code. Only its first ack or nack reaches the original. */
  public Message<?> entering() {
    return Message.of(original.getPayload(), original.getMetadata(), this::ack, this::nack);
  }

  /** That code's result, with the original's metadata that it lacks, and sure to answer it. */
  public Message<?> leaving(Message<?> result) {
    Metadata merged = original.getMetadata();
    for (Object own : result.getMetadata()) {
      merged = merged.with(own);
    }
    return Message.of(
        result.getPayload(),
        merged,
        metadata -> inTurn(() -> result.ack(metadata), () -> ack(metadata)),
        (failure, metadata) ->
            inTurn(() -> result.nack(failure, metadata), () -> nack(failure, metadata)));
  }

  public boolean isAnswered() {
    return answered.get();
  }

  private CompletionStage<Void> ack(Metadata metadata) {
    return answer(null) ? original.ack(metadata) : CompletableFuture.completedFuture(null);
  }

  public CompletionStage<Void> nack(Throwable failure, Metadata metadata) {
    return answer(failure)
        ? original.nack(failure, metadata)
        : CompletableFuture.completedFuture(null);
  }

  private boolean answer(@Nullable Throwable failure) {
    boolean first = !answered.getAndSet(true);
    onAnswer.accept(failure);
    return first;
  }

  private static CompletionStage<Void> inTurn(
      Supplier<CompletionStage<Void>> first, Supplier<CompletionStage<Void>> always) {
    try {
      return first.get();
    } finally {
      var unused = always.get();
    }
  }
}
