package io.warrenmq.runtime.rabbitmq.transaction;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.BrokerFullException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.message.MessageContent;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessageFactory;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.message.Spool;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The sends of one transaction. They wait in the {@link TransactionStaging} for its outcome. The
 * commit publishes them from local copies, which are in the heap as far as it has room and else in
 * a {@link Spool}.
 */
public final class RabbitTransaction implements Transaction {
  /** How much of the spool a commit has in the heap at a time. */
  private static final long BATCH_BYTES = 4 << 20;

  private static final MessageContent SPOOLED =
      new MessageContent(new BasicProperties(), new byte[0]);

  /** If the content is in the spool, the message lacks it and {@code entry} says where it is. */
  private record Send(RabbitMessage message, PublishTarget target, Spool.@Nullable Entry entry) {}

  private final RabbitMessageFactory messageFactory;
  private final TransactionStaging staging;
  private final Republisher republisher;
  private final Duration timeout;
  private final FatalError fatal;
  private final Map<MessageId, Send> sends = new LinkedHashMap<>();
  private final Spool spool = new Spool();
  private boolean ended;
  private volatile boolean rolledBack;

  public RabbitTransaction(
      RabbitMessageFactory messageFactory,
      TransactionStaging staging,
      Republisher republisher,
      Duration timeout,
      FatalError fatal) {
    this.messageFactory = messageFactory;
    this.staging = staging;
    this.republisher = republisher;
    this.timeout = timeout;
    this.fatal = fatal;
  }

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    RabbitMessage message;
    PublishTarget target;
    boolean inHeap;
    try {
      ServerNames.check(destination);
      message = messageFactory.of(destination, envelope);
      target = republisher.targetFor(destination);
      inHeap = staging.hasHeapFor(message.content().bytes());
      add(message, target, inHeap);
    } catch (RuntimeException | OutOfMemoryError e) {
      confirm.refused(RabbitErrors.asWarren(e));
      return;
    }
    MessageId id = message.id();
    staging.stage(
        message,
        target,
        inHeap,
        new Confirm() {
          @Override
          public void stored(MessageId stored) {
            confirm.stored(stored);
          }

          @Override
          public void refused(WarrenException reason) {
            remove(id);
            staging.drop(id);
            confirm.refused(reason);
          }
        });
    // A transaction's timeout rolls it back on another thread, perhaps before the send was staged.
    if (rolledBack) {
      staging.drop(id);
    }
  }

  private synchronized void add(RabbitMessage message, PublishTarget target, boolean inHeap) {
    if (ended) {
      throw new WarrenException("The transaction has ended");
    }
    try {
      sends.put(
          message.id(),
          inHeap
              ? new Send(message, target, null)
              : new Send(message.with(SPOOLED), target, spool.write(message.content())));
    } catch (IOException e) {
      throw new BrokerFullException(
          "Open transactions hold more than quarkus.warren.max-unconfirmed-bytes, and "
              + Spool.describe(e));
    }
  }

  private synchronized void remove(MessageId id) {
    sends.remove(id);
  }

  /** Takes the sends. Null on a second call, which must leave the spool to the first. */
  private synchronized @Nullable Deque<Send> end() {
    if (ended) {
      return null;
    }
    ended = true;
    Deque<Send> open = new ArrayDeque<>(sends.values());
    sends.clear();
    return open;
  }

  /** The sends are staged already, so an outage only delays them and does not fail the commit. */
  @Override
  public CompletableFuture<Void> commit() {
    Deque<Send> open = end();
    if (open == null) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> released =
        CompletableFuture.completedFuture(open).thenCompose(this::releaseAll);
    var unused =
        released.whenComplete(
            (done, failure) -> {
              spool.clear();
              // An error would leave committed sends staged until this instance stops.
              if (failure != null && failure.getCause() instanceof Error error) {
                fatal.record(error);
              }
            });
    return released.copy().completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** A send that fails here stays staged, and is delivered once this instance has stopped. */
  private CompletableFuture<Void> releaseAll(Deque<Send> open) {
    CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
    while (!open.isEmpty()) {
      CompletableFuture<Void> batch = releaseBatch(open);
      all = CompletableFuture.allOf(all, batch);
      if (!batch.isDone() && !open.isEmpty()) {
        return CompletableFuture.allOf(
            all, batch.exceptionally(failure -> null).thenCompose(done -> releaseAll(open)));
      }
    }
    return all;
  }

  private CompletableFuture<Void> releaseBatch(Deque<Send> open) {
    List<CompletableFuture<Void>> batch = new ArrayList<>();
    long loadedBytes = 0;
    while (loadedBytes < BATCH_BYTES && !open.isEmpty()) {
      Send send = open.remove();
      try {
        RabbitMessage message = send.message();
        if (send.entry() != null) {
          message = message.with(spool.take(send.entry()));
          loadedBytes += message.content().bytes();
        }
        batch.add(release(message, send.target()));
      } catch (IOException e) {
        batch.add(
            CompletableFuture.failedFuture(
                new WarrenException("A send could not be read back from its temporary file", e)));
      }
    }
    return CompletableFuture.allOf(batch.toArray(CompletableFuture[]::new));
  }

  private CompletableFuture<Void> release(RabbitMessage message, PublishTarget target) {
    MessageId id = message.id();
    return republisher.forward(message, target).thenRun(() -> staging.drop(id));
  }

  /** The same as a commit, since this back end has no key changes to drop. */
  @Override
  public CompletableFuture<Void> endInDoubt() {
    return commit();
  }

  @Override
  public CompletableFuture<Void> rollback() {
    Deque<Send> open = end();
    if (open != null) {
      rolledBack = true;
      staging.rollBack(open.stream().map(send -> send.message().id()).toList());
      spool.clear();
    }
    return CompletableFuture.completedFuture(null);
  }
}
