package io.warrenmq.runtime.backend;

/** What a send does at a limit that will pass: {@code max-length}, memory or disk. */
public enum WhenFull {
  FAIL,
  /** It waits, with later sends of its sender behind it. The caller bounds what it has open. */
  WAIT
}
