package io.warrenmq.runtime.embedded.queue;

/** The state of an entry within its queue. */
public enum EntryStatus {
  /** Between two other statuses, within one step of the broker. */
  UNSCHEDULED,
  /** Held until a transaction ends: the one that sent it, or one that sent the same key. */
  UNCOMMITTED,
  DELAYED,
  READY,
  /** Due, but behind another entry of its group. */
  BLOCKED,
  /** Reserved for a consumer, or in flight. */
  DELIVERING,
  /** Waits to be moved to its dead-letter target. */
  DEAD_LETTERING
}
