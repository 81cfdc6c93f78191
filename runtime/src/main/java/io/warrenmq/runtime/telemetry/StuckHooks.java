package io.warrenmq.runtime.telemetry;

import java.util.Set;

/** Finds the converters, interceptors and ack functions that run on after their interrupt. */
public interface StuckHooks {
  /** The queues whose messages they hold. */
  Set<String> queues();
}
