package io.warrenmq.faults;

/** What goes wrong for one job: where, how, and how many times in each run of the application. */
record Fault(Site site, Effect effect, int times) {
  static final Fault NONE = new Fault(Site.HANDLER, Effect.ERROR, 0);

  /** A place where Warren calls the application. */
  enum Site {
    SEND_INTERCEPTOR,
    /** The ack or nack function of a sent message. */
    SEND_CALLBACK,
    /** The outgoing interceptor's hook for an ack or a nack. */
    SENT_INTERCEPTOR,
    CONVERTER,
    RECEIVE_INTERCEPTOR,
    HANDLER,
    /** The outgoing interceptor, on what a handler passes on. */
    OUTPUT_INTERCEPTOR,
    ACK_INTERCEPTOR,
    /** The handler throws too, so that there is a nack. */
    NACK_INTERCEPTOR
  }

  enum Effect {
    ERROR,
    EXCEPTION,
    /** Blocks for a part of the lease. */
    PAUSE,
    /** Blocks until it is interrupted. */
    HANG
  }
}
