package io.warrenmq.runtime.backend.ability;

import io.warrenmq.runtime.backend.model.StoredMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Hands all stored messages over to another back end. Nothing else may use this one meanwhile. */
public interface MessageExport {
  /**
   * The first messages of any queue that has some, in order. The same ones come again until they
   * are removed. Empty only once the store is empty.
   */
  CompletableFuture<List<Exported>> nextPage();

  /** The result of {@code remove} completes once the removal is durable. */
  record Exported(StoredMessage message, Supplier<CompletableFuture<Void>> remove) {}
}
