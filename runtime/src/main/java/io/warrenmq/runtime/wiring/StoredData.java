package io.warrenmq.runtime.wiring;

/** Lets an application with no Warren channel start without making or opening a store. */
public interface StoredData {
  /** Whether an earlier run left a store. A server counts as one. */
  boolean exists();
}
