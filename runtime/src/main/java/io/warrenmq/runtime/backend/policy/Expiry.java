package io.warrenmq.runtime.backend.policy;

/** When a message's TTL ends. All times are in microseconds. */
public final class Expiry {
  /** Stands for no TTL, and for no time of expiry. */
  public static final long NEVER = Long.MAX_VALUE;

  /** The stored TTL start of a message whose due time has not moved. */
  public static final long FROM_DUE_TIME = 0;

  private Expiry() {}

  /**
   * When the TTL began to count: at the first due time. A retry stores the result before it changes
   * the due time.
   */
  public static long ttlStart(long storedStart, long due) {
    return storedStart == FROM_DUE_TIME ? due : storedStart;
  }

  /** The shorter of the two TTLs decides. */
  public static long expiresAt(long ttlStart, long messageTtl, long queueTtl) {
    long ttl = Math.min(messageTtl, queueTtl);
    return ttl == NEVER ? NEVER : ttlStart + ttl;
  }
}
