package io.warrenmq.runtime.listener;

/** The wire protocol of one listener. */
public interface Protocol {
  /** Adds the protocol's handlers to a new connection's pipeline, on its event loop. */
  Session open(Connection connection);

  /** The bytes, possibly none, that a client is sent when it is over the connection limit. */
  byte[] tooManyConnections();

  /** The protocol's side of one connection. */
  interface Session {
    /**
     * Finishes the started commands and closes. Called on the connection's event loop when the
     * application stops, while the broker still runs. A connection that lingers is closed by force.
     */
    void stop();
  }
}
