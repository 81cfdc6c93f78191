package io.warrenmq.runtime.telemetry;

import io.warrenmq.runtime.backend.model.Destination;

/** Who hears of the application's sends and attempts. Without their extensions, nobody does. */
public record Telemetry(Tracing tracing, Refusals refusals) {
  /** Counts failed sends, also those that never reached the back end. */
  public interface Refusals {
    Refusals UNCOUNTED = (destination, reason) -> {};

    /** May run on the back end's thread. */
    void count(Destination destination, Throwable reason);
  }
}
