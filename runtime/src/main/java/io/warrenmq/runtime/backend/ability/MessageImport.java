package io.warrenmq.runtime.backend.ability;

import io.warrenmq.runtime.backend.model.StoredMessage;
import java.util.concurrent.CompletableFuture;

/** Takes over the messages of another back end. */
public interface MessageImport {
  /** Completes once the message is durable here. Calls keep their order. */
  CompletableFuture<Void> adopt(StoredMessage message);
}
