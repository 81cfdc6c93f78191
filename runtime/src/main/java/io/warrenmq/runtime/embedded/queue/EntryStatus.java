package io.warrenmq.runtime.embedded.queue;

/** Where in its queue an entry stands. */
public enum EntryStatus {
  /** Between two places, within one step of the broker. */
  UNSCHEDULED,
  /** Sent in a transaction that has not ended, or kept in reserve until one has. */
  UNCOMMITTED,
  DELAYED,
  READY,
  /** Due, and behind another of its group. */
  BLOCKED,
  /** Reserved for a consumer, or with one. */
  DELIVERING,
  /** On its way to being a dead letter. */
  DEAD_LETTERING
}
