package io.warrenmq.runtime.admin;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.send.PendingSend;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/** Makes the sends of the API. */
public final class ApiSends {
  private final Backend backend;
  private final PayloadCodec codec;
  private final Telemetry telemetry;
  private final SendBudget.Account budget;
  private final FatalError fatal;

  public ApiSends(
      Backend backend,
      PayloadCodec codec,
      Telemetry telemetry,
      SendBudget.Account budget,
      FatalError fatal) {
    this.backend = backend;
    this.codec = codec;
    this.telemetry = telemetry;
    this.budget = budget;
    this.fatal = fatal;
  }

  /** Gives the message's id. {@code afterReply} frees the send's room once its reply has run. */
  CompletableFuture<String> send(
      Destination destination,
      Object payload,
      OutgoingMetadata metadata,
      TransactionLocator transactions,
      Executor afterReply) {
    CompletableFuture<String> stored = new CompletableFuture<>();
    new PendingSend(budget, fatal) {
      @Override
      protected void submit() {
        Envelope envelope = codec.encode(payload, "", metadata);
        if (!budget.awaitRoom()) {
          throw budget.refusal();
        }
        Sender sender = admit(envelope, destination, backend.sender(destination, WhenFull.FAIL));
        telemetry.tracing().traced(destination, Metadata.empty(), sender).send(envelope, this);
      }

      @Override
      protected void ended(@Nullable MessageId id, @Nullable Throwable failure) {
        if (failure == null) {
          stored.complete(String.valueOf(id));
        } else {
          telemetry.refusals().count(destination, failure);
          stored.completeExceptionally(failure);
        }
        afterReply.execute(this::releaseBudget);
      }
    }.start(transactions);
    return stored;
  }
}
