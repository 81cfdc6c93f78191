package io.warrenmq;

/** What one back end can do and another cannot. */
public enum Feature {
  KEYS,
  GROUPS,
  RATE_LIMIT,
  BROWSE,
  PAUSE,
  EXTEND_LEASE,
  BACKUP,
  TEST_CLOCK
}
