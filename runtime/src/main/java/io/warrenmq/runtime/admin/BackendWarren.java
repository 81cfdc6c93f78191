package io.warrenmq.runtime.admin;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Uni;
import io.warrenmq.Feature;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import io.warrenmq.WarrenExchange;
import io.warrenmq.WarrenQueue;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The entry to the API. Its handles are cheap, and hold nothing but a name. */
public final class BackendWarren implements Warren, AutoCloseable {
  private final Backend backend;
  private final ResultDispatcher replies;
  private final DestinationHandle.Services services;

  public BackendWarren(
      Backend backend,
      ApiSends sends,
      TransactionLocator transactions,
      FatalError fatal,
      Supplier<Set<String>> channelQueues) {
    this.backend = backend;
    this.replies = new ResultDispatcher(fatal);
    this.services =
        new DestinationHandle.Services(backend, sends, transactions, replies, channelQueues);
  }

  @Override
  public Uni<List<QueueStats>> queues() {
    return replies.of(() -> backend.administration().queues());
  }

  @Override
  public WarrenQueue queue(String name) {
    return new QueueHandle(name, services);
  }

  @Override
  public WarrenExchange exchange(String name) {
    return new ExchangeHandle(name, services);
  }

  @Override
  public Uni<Void> backup(Path directory) {
    requireNonNull(directory, "directory");
    return replies.of(() -> backend.abilities().backups().backup(directory));
  }

  @Override
  public boolean supports(Feature feature) {
    return backend.supports(requireNonNull(feature, "feature"));
  }

  @Override
  public void close() {
    replies.close();
  }
}
