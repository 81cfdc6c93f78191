package io.warrenmq;

/** What a send does when a waiting message of its queue or exchange has the same key. */
public enum OnDuplicate {
  /** The send fails with {@link DuplicateKeyException}. */
  FAIL,
  /** The waiting message stays, and the send completes without storing a second. */
  KEEP,
  /** The new message takes the place of the waiting one, and one in flight is not retried. */
  REPLACE
}
