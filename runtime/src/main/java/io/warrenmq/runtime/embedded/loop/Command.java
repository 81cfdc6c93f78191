package io.warrenmq.runtime.embedded.loop;

import io.warrenmq.WarrenException;

/** Something that another thread asks of the broker's. */
public interface Command {
  /** Returns false if it waits for room that is being made, and is then run again, still first. */
  boolean run();

  /** Whether it can run when the journal has no room at all. If not, it is put off. */
  default boolean needsNoRoom() {
    return false;
  }

  /** The broker has stopped, and this will not be run. */
  default void abandon(WarrenException reason) {}
}
