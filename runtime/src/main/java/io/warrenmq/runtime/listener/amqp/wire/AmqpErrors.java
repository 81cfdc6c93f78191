package io.warrenmq.runtime.listener.amqp.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.warrenmq.BrokerFullException;
import io.warrenmq.DelayTooLongException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Destination;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Translates the broker's exceptions into AMQP errors. */
public final class AmqpErrors {
  private AmqpErrors() {}

  /** The future must be complete. */
  public static <T> T resultOf(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof WarrenException refusal) {
        throw errorOf(refusal);
      }
      throw e.getCause() instanceof AmqpException error ? error : e;
    }
  }

  public static AmqpException errorOf(WarrenException refusal) {
    ReplyCode reply = ReplyCode.INTERNAL_ERROR;
    if (isMissing(refusal)) {
      reply = ReplyCode.NOT_FOUND;
    } else if (refusal instanceof BrokerFullException) {
      reply = ReplyCode.RESOURCE_ERROR;
    } else if (refusal instanceof InvalidValueException
        || refusal instanceof MessageTooLargeException
        || refusal instanceof DelayTooLongException
        || refusal instanceof QueueFullException) {
      reply = ReplyCode.PRECONDITION_FAILED;
    }
    return reply.error("%s", refusal.getMessage());
  }

  /** Empty where the broker knows no such queue or exchange. */
  public static <T> CompletableFuture<Optional<T>> unlessMissing(CompletableFuture<T> answer) {
    return answer
        .thenApply(Optional::ofNullable)
        .exceptionallyCompose(
            failure ->
                isMissing(failure.getCause())
                    ? completedFuture(Optional.empty())
                    : CompletableFuture.failedFuture(failure));
  }

  /** Fails with RabbitMQ's exact not-found text, which some clients match on. */
  public static <T> CompletableFuture<T> existing(Destination named, CompletableFuture<T> answer) {
    return unlessMissing(answer)
        .thenApply(
            found ->
                found.orElseThrow(() -> ReplyCode.NOT_FOUND.error("no %s in vhost '/'", named)));
  }

  private static boolean isMissing(@Nullable Throwable failure) {
    return failure instanceof UnknownQueueException || failure instanceof UnknownExchangeException;
  }
}
