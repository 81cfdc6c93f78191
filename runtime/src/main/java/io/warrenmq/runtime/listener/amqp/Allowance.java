package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.amqp.wire.Reply;

/** The memory of one connection's unfinished messages and open transactions. */
final class Allowance {
  /** Not counted against what all connections share, so small messages pass whatever others do. */
  private static final long OWN_BYTES = 64 << 10;

  private static final long LEAST_LIMIT_BYTES = 48 << 20;

  private final Connection connection;
  private final long limitBytes;
  private long heldBytes;

  Allowance(Connection connection, int maxMessageBytes) {
    this.connection = connection;
    limitBytes = Math.max(LEAST_LIMIT_BYTES, 2L * maxMessageBytes);
  }

  void take(long bytes) {
    if (heldBytes + bytes > limitBytes) {
      throw Reply.RESOURCE_ERROR.fault(
          "a connection may hold %d bytes in unfinished messages and open transactions",
          limitBytes);
    }
    long shared = shared(heldBytes + bytes) - shared(heldBytes);
    // A closed connection has only the input that it had read already.
    if (shared > 0 && connection.channel().isOpen() && !connection.reserve(shared)) {
      throw Reply.RESOURCE_ERROR.fault(
          "the memory for all clients' unfinished messages is used up");
    }
    heldBytes += bytes;
  }

  void giveBack(long bytes) {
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
