package io.warrenmq.runtime.listener;

import java.util.function.Function;

/** The memory of one connection's unfinished messages and open transactions. */
public final class ConnectionMemory {
  /** Outside the shared budget, so that other clients cannot starve small messages. */
  private static final long OWN_BYTES = 64 << 10;

  private static final long LEAST_LIMIT_BYTES = 48 << 20;

  private final Connection connection;
  private final long limitBytes;
  private final Function<String, RuntimeException> refusal;
  private long heldBytes;

  /** {@code refusal} makes the protocol's error from a reason. */
  public ConnectionMemory(
      Connection connection, int maxMessageBytes, Function<String, RuntimeException> refusal) {
    this.refusal = refusal;
    this.connection = connection;
    limitBytes = Math.max(LEAST_LIMIT_BYTES, 2L * maxMessageBytes);
  }

  public void take(long bytes) {
    if (heldBytes + bytes > limitBytes) {
      throw refusal.apply(
          "a connection may hold %d bytes in unfinished messages and open transactions"
              .formatted(limitBytes));
    }
    long shared = shared(heldBytes + bytes) - shared(heldBytes);
    // A closed connection needs no limit: it only works off the input that it has already read.
    if (shared > 0 && connection.channel().isOpen() && !connection.reserve(shared)) {
      throw refusal.apply(
          "the memory for all clients' unfinished messages and open transactions is used up");
    }
    heldBytes += bytes;
  }

  public void release(long bytes) {
    long shared = shared(heldBytes) - shared(heldBytes - bytes);
    if (shared > 0) {
      connection.release(shared);
    }
    heldBytes -= bytes;
  }

  private static long shared(long bytes) {
    return Math.max(0, bytes - OWN_BYTES);
  }
}
