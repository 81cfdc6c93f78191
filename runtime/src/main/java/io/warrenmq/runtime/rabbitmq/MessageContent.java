package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;

/** The parts of a message that may be large. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are handed on without a copy.
record MessageContent(BasicProperties properties, byte[] body) {
  /** Counted for each message beside its body and headers. */
  private static final int OVERHEAD_BYTES = 256;

  /** About as much as it takes in the heap. */
  long bytes() {
    return OVERHEAD_BYTES + body.length + RabbitMessageFactory.size(properties.getHeaders());
  }
}
