package io.warrenmq.runtime.backend.ability;

import io.warrenmq.runtime.backend.model.Destination;
import java.util.concurrent.CompletableFuture;

/** Holds back the deliveries of a queue, or the routing of an exchange. */
public interface Pausing {
  CompletableFuture<Void> setPaused(Destination destination, boolean paused);
}
