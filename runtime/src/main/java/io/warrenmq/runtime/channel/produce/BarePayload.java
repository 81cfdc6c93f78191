package io.warrenmq.runtime.channel.produce;

import org.eclipse.microprofile.reactive.messaging.Message;

/** A payload that was sent by itself, so that it has no metadata and nobody waits for its ack. */
record BarePayload<T>(T payload) implements Message<T> {
  @Override
  public T getPayload() {
    return payload;
  }
}
