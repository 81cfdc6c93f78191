package io.warrenmq.runtime.listener.amqp;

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
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The broker's refusals as the protocol's. */
final class Refusals {
  private Refusals() {}

  /** For an answer that has come. */
  static <T> T resultOf(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof WarrenException refusal) {
        throw faultOf(refusal);
      }
      throw e.getCause() instanceof AmqpException fault ? fault : e;
    }
  }

  static AmqpException faultOf(WarrenException refusal) {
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
    return reply.fault("%s", refusal.getMessage());
  }

  /** Empty where the broker knows no such queue or exchange. */
  static <T> CompletableFuture<Optional<T>> unlessMissing(CompletableFuture<T> answer) {
    return answer
        .thenApply(Optional::ofNullable)
        .exceptionallyCompose(
            failure ->
                isMissing(failure.getCause())
                    ? completedFuture(Optional.empty())
                    : CompletableFuture.failedFuture(failure));
  }

  /** With RabbitMQ's words for what is missing, which some clients look for. */
  static <T> CompletableFuture<T> existing(Destination named, CompletableFuture<T> answer) {
    return unlessMissing(answer)
        .thenApply(
            found ->
                found.orElseThrow(() -> ReplyCode.NOT_FOUND.fault("no %s in vhost '/'", named)));
  }

  private static boolean isMissing(@Nullable Throwable failure) {
    return failure instanceof UnknownQueueException || failure instanceof UnknownExchangeException;
  }
}
