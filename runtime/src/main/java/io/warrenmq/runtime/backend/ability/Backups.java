package io.warrenmq.runtime.backend.ability;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Copies the store while it runs. */
public interface Backups {
  CompletableFuture<Void> backup(Path directory);
}
