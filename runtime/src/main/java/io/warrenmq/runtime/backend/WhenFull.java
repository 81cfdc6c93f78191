package io.warrenmq.runtime.backend;

/**
 * What a send does at a temporary limit: {@code max-length}, the index or the disk. Either way the
 * caller bounds how much it has unconfirmed.
 */
public enum WhenFull {
  FAIL,
  /** It waits, with later sends of its sender behind it. */
  WAIT
}
