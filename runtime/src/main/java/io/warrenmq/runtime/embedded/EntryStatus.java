package io.warrenmq.runtime.embedded;

/** Where in its queue an entry stands. */
enum EntryStatus {
  /** Between two places, within one step of the broker. */
  NOWHERE,
  /** Sent in a transaction that has not ended, or kept in reserve until one has. */
  UNCOMMITTED,
  DELAYED,
  READY,
  /** Due, and behind another of its group. */
  BLOCKED,
  /** Reserved for a consumer, or with one. */
  OFFERED,
  /** On its way to being a dead letter. */
  LEAVING
}
