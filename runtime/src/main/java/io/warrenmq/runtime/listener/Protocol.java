package io.warrenmq.runtime.listener;

/** What one listener speaks. */
public interface Protocol {
  /** Adds the protocol's handlers to a new connection's pipeline, on its event loop. */
  Session open(Connection connection);

  /** What a client reads, before the close, when the listener has no room for it. May be empty. */
  byte[] tooManyConnections();

  /** The protocol's side of one connection. */
  interface Session {
    /**
     * The application is stopping, and the broker still runs: answer what has begun, and close.
     * Called on the connection's event loop. A connection that lingers is closed by force.
     */
    void stop();
  }
}
