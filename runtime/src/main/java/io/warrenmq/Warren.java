package io.warrenmq;

import io.smallrye.mutiny.Uni;
import java.nio.file.Path;
import java.util.List;

/**
 * Looks at queues and steers them. Inject it. As with any {@link Uni}, nothing happens until the
 * result is subscribed to.
 */
public interface Warren {
  /** Every queue, by name. */
  Uni<List<QueueStats>> queues();

  WarrenQueue queue(String name);

  WarrenExchange exchange(String name);

  /** Copies the store, as of one moment, into a new or empty directory. */
  Uni<Void> backup(Path directory);

  boolean supports(Feature feature);
}
