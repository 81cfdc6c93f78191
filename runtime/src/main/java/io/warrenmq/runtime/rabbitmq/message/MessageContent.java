package io.warrenmq.runtime.rabbitmq.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a message that may be large. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are handed on without a copy.
public record MessageContent(BasicProperties properties, byte[] body) {
  /** Counted for each message beside its body and headers. */
  private static final int OVERHEAD_BYTES = 256;

  /** An estimate of its size in the heap. */
  public long bytes() {
    return OVERHEAD_BYTES + body.length + size(properties.getHeaders());
  }

  /** About as many bytes as the value takes in an AMQP table. */
  static long size(@Nullable Object value) {
    long typeAndLength = 5;
    if (value instanceof Map<?, ?> table) {
      return typeAndLength + size(table.keySet()) + size(table.values());
    }
    if (value instanceof Collection<?> items) {
      return typeAndLength + items.stream().mapToLong(MessageContent::size).sum();
    }
    if (value instanceof byte[] bytes) {
      return typeAndLength + bytes.length;
    }
    if (value instanceof String || value instanceof LongString) {
      return typeAndLength + value.toString().getBytes(UTF_8).length;
    }
    return 1 + Long.BYTES;
  }
}
