package io.warrenmq.runtime.telemetry;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Outcome;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/** Traces the application's sends and attempts. The trace travels in the message's headers. */
public interface Tracing {
  Tracing OFF =
      new Tracing() {
        @Override
        public Sender traced(Destination destination, Metadata origin, Sender sender) {
          return sender;
        }

        @Override
        public @Nullable Trace begin(Delivery delivery, Envelope envelope) {
          return null;
        }
      };

  /**
   * The sender for one message, to be used on the thread that the message came on.
   *
   * @param origin the message's metadata, which may hold the trace of what caused it
   */
  Sender traced(Destination destination, Metadata origin, Sender sender);

  /** Call it on the attempt's own Vert.x context, where the trace then stays current. */
  @Nullable Trace begin(Delivery delivery, Envelope envelope);

  /** The trace of one attempt. Any thread may call it, and nothing counts after the end. */
  interface Trace {
    /** Goes in the message's metadata, so that a processor's outputs continue the trace. */
    Object metadata();

    void failed(Throwable failure);

    /** The handler's answer will not count. */
    void cutOff(String why);

    void settled(Outcome outcome);

    /** The attempt is settled and its handler has ended. */
    void end();
  }
}
