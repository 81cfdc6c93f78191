package io.warrenmq.runtime.embedded.loop;

import io.warrenmq.WarrenException;

/** Work that another thread posts to the broker's thread. */
public interface Command {
  /**
   * Returns false if it must wait for room that is being prepared. It is then run again, before any
   * later command.
   */
  boolean run();

  /** Whether it can run when the disk is full. If not, it is deferred until there is room. */
  default boolean runsWhenDiskIsFull() {
    return false;
  }

  /** The broker has stopped, and this will not be run. */
  default void abandon(WarrenException reason) {}
}
