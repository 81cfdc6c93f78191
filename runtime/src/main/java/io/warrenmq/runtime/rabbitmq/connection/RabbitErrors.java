package io.warrenmq.runtime.rabbitmq.connection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Text;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Puts what RabbitMQ and its client report into words for users. */
public final class RabbitErrors {
  private RabbitErrors() {}

  public static WarrenException stopped() {
    return new WarrenException("Warren has stopped");
  }

  /** Names the fatal error, if one has stopped the back end. */
  public static WarrenException stopped(FatalError fatal) {
    return Objects.requireNonNullElseGet(fatal.refusal(), RabbitErrors::stopped);
  }

  /** The AMQP reply code with which RabbitMQ closed a channel or a connection, or 0. */
  public static int code(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
          return close.getReplyCode();
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
          return close.getReplyCode();
        }
      }
    }
    return 0;
  }

  /** RabbitMQ's own words if it gave any, and else the deepest cause. */
  public static String describe(Throwable failure) {
    if (failure instanceof WarrenException) {
      return String.valueOf(failure.getMessage());
    }
    if (failure instanceof ShutdownSignalException signal) {
      if (signal.getReason() instanceof AMQP.Channel.Close close) {
        return Text.oneLine(close.getReplyText());
      }
      if (signal.getReason() instanceof AMQP.Connection.Close close) {
        return Text.oneLine(close.getReplyText());
      }
    }
    Throwable cause = failure.getCause();
    return cause == null ? Text.oneLine(failure.toString()) : describe(cause);
  }

  public static WarrenException asWarren(Throwable failure) {
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return asWarren(failure.getCause());
    }
    if (failure instanceof Error) {
      return new WarrenException("Warren failed: " + Text.oneLine(failure.toString()), failure);
    }
    return failure instanceof WarrenException known
        ? known
        : new WarrenException("RabbitMQ failed: " + describe(failure), failure);
  }

  /** Waits for the future, and throws its failure as it is. */
  public static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw asWarren(e);
    }
  }

  /** A login that RabbitMQ refused, which trying again would not fix. */
  static Optional<WarrenException> refusedLogin(NodeUri endpoint, Exception failure) {
    String fix;
    if (failure instanceof AuthenticationFailureException) {
      fix = "Correct the user or the password in quarkus.warren.rabbitmq.uris";
    } else if (code(failure) == AMQP.NOT_ALLOWED) {
      fix =
          "Correct the virtual host in quarkus.warren.rabbitmq.uris, or make it and let the user in"
              + " with rabbitmqctl add_vhost and set_permissions";
    } else {
      return Optional.empty();
    }
    return Optional.of(
        new WarrenException(
            "RabbitMQ at %s refused the user %s on the virtual host %s (%s). %s"
                .formatted(
                    endpoint,
                    Text.quote(endpoint.user()),
                    Text.quote(endpoint.virtualHost()),
                    describe(failure),
                    fix)));
  }
}
