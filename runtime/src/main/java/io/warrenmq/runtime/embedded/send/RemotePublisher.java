package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import org.jspecify.annotations.Nullable;

/** Sends in order, whatever the destinations. */
public interface RemotePublisher {
  /**
   * As {@code Sender.send}. A message that no queue takes is refused with {@code
   * UnroutableException}, on a fanout too. A full queue always refuses, and then none takes it.
   */
  void publish(
      Destination to, Envelope envelope, @Nullable AmqpProperties amqpProperties, Confirm confirm);
}
