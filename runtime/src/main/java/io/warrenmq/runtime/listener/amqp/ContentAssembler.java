package io.warrenmq.runtime.listener.amqp;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.listener.ConnectionMemory;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Frame;
import io.warrenmq.runtime.listener.amqp.wire.Properties;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Assembles one publish from its frames. Memory grows as they arrive, not as announced. */
final class ContentAssembler {
  private static final byte[] EMPTY = {};

  final String exchange;
  final String routingKey;
  final boolean mandatory;

  private final ConnectionMemory memory;
  private @Nullable Properties properties;
  private byte[] body = EMPTY;
  private int size;
  private int filled;
  private long heldBytes;

  ContentAssembler(Fields publish, ConnectionMemory memory) {
    this.memory = memory;
    exchange = publish.skip(2).shortString();
    routingKey = publish.shortString();
    Fields.Bits flags = publish.bits();
    mandatory = flags.get(0);
    if (flags.get(1)) {
      throw ReplyCode.NOT_IMPLEMENTED.error("immediate=true");
    }
  }

  /** Returns whether the message is whole. */
  boolean add(Frame frame, int maxMessageBytes) {
    if (frame.type() != (properties == null ? Frame.HEADER : Frame.BODY)) {
      throw ReplyCode.UNEXPECTED_FRAME.error(
          "expected a content %s, and got a frame of type %d",
          properties == null ? "header" : "body", frame.type());
    }
    if (properties == null) {
      readHeader(frame.payload(), maxMessageBytes);
    } else {
      readBody(frame.payload());
    }
    return filled == size;
  }

  private void readHeader(Fields in, int maxMessageBytes) {
    long announced = in.skip(4).longLongInt();
    if (announced < 0 || announced > maxMessageBytes) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "message size %s is larger than quarkus.warren.max-message-size, %d",
          Long.toUnsignedString(announced), maxMessageBytes);
    }
    size = (int) announced;
    hold(in.remaining());
    properties = Properties.parse(in.bytes(in.remaining()));
  }

  private void readBody(Fields in) {
    if (in.remaining() > size - filled) {
      throw ReplyCode.FRAME_ERROR.error("a body is longer than the %d bytes in its header", size);
    }
    int end = filled + in.remaining();
    if (end > body.length) {
      int capacity = (int) Math.min(size, Math.max(end, 2L * body.length));
      hold(capacity - body.length);
      body = Arrays.copyOf(body, capacity);
    }
    in.copyTo(body, filled);
    filled = end;
  }

  private void hold(int bytes) {
    memory.take(bytes);
    heldBytes += bytes;
  }

  void release() {
    memory.release(heldBytes);
    heldBytes = 0;
  }

  Properties properties() {
    return requireNonNull(properties);
  }

  byte[] body() {
    return body;
  }

  /** The default exchange routes to the queue that the key names. */
  Destination destination() {
    return exchange.isEmpty() ? Destination.queue(routingKey) : Destination.exchange(exchange);
  }
}
