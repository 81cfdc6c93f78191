package io.warrenmq.runtime.listener.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message's properties, kept as the bytes that its publisher sent. A change leaves the bytes of
 * the other properties as they were.
 *
 * <pre>
 * | flags: a bit for each property, from the highest | each property whose bit is set |
 * </pre>
 */
public final class Properties {
  /** In the order in which they are sent. */
  public enum Property {
    CONTENT_TYPE,
    CONTENT_ENCODING,
    HEADERS,
    DELIVERY_MODE,
    PRIORITY,
    CORRELATION_ID,
    REPLY_TO,
    EXPIRATION,
    MESSAGE_ID,
    TIMESTAMP,
    TYPE,
    USER_ID,
    APP_ID,
    CLUSTER_ID;

    @SuppressWarnings("EnumOrdinal") // The order is the protocol's.
    private int index() {
      return ordinal();
    }

    private int flag() {
      return 0x8000 >> index();
    }
  }

  private static final Property[] ALL = Property.values();
  private static final int FLAG_BYTES = 2;
  private static final int UNUSED_FLAGS = 0b11;

  private final byte[] bytes;

  /** Where each property starts, and then where the last ends. One that is absent has no length. */
  private final int[] starts;

  private Properties(byte[] bytes, int[] starts) {
    this.bytes = bytes;
    this.starts = starts;
  }

  public static Properties parse(byte[] bytes) {
    Fields in = new Fields(Unpooled.wrappedBuffer(bytes));
    int flags = in.shortInt();
    int[] starts = new int[ALL.length + 1];
    for (Property property : ALL) {
      starts[property.index()] = in.position();
      if ((flags & property.flag()) != 0) {
        switch (property) {
          case HEADERS -> Table.check(in.slice(in.longInt()));
          case DELIVERY_MODE, PRIORITY -> in.skip(1);
          case TIMESTAMP -> in.skip(Long.BYTES);
          default -> in.skip(in.octet());
        }
      }
    }
    if ((flags & UNUSED_FLAGS) != 0 || in.remaining() > 0) {
      throw ReplyCode.FRAME_ERROR.error("a content header has more than the basic properties");
    }
    starts[ALL.length] = bytes.length;
    return new Properties(bytes, starts);
  }

  public static Properties of(BasicProperties properties) {
    try {
      byte[] header = properties.toFrame(0, 0).getPayload();
      return parse(Arrays.copyOfRange(header, Frame.CONTENT_HEADER_BYTES, header.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] bytes() {
    return bytes;
  }

  public boolean has(Property property) {
    return start(property) < end(property);
  }

  /** For a property that is a short string. */
  public @Nullable String text(Property property) {
    int from = start(property) + 1;
    return has(property) ? new String(bytes, from, end(property) - from, UTF_8) : null;
  }

  public int priority() {
    return has(Property.PRIORITY) ? bytes[start(Property.PRIORITY)] & 0xFF : 0;
  }

  public Table headers() {
    int from = start(Property.HEADERS) + Integer.BYTES;
    return has(Property.HEADERS)
        ? Table.parse(Arrays.copyOfRange(bytes, from, end(Property.HEADERS)))
        : Table.EMPTY;
  }

  public Properties withHeaders(Map<String, ?> changes) {
    return splice(Property.HEADERS, headers().with(changes).encoded());
  }

  public Properties withoutHeader(String name) {
    return splice(Property.HEADERS, headers().without(Set.of(name)).encoded());
  }

  public Properties with(Property property, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return splice(
        property, ByteBuffer.allocate(1 + utf8.length).put((byte) utf8.length).put(utf8).array());
  }

  public Properties without(Property property) {
    return splice(property, new byte[0]);
  }

  private Properties splice(Property property, byte[] value) {
    int start = start(property);
    int end = end(property);
    int others = ByteBuffer.wrap(bytes).getShort() & ~property.flag();
    return parse(
        ByteBuffer.allocate(bytes.length - (end - start) + value.length)
            .putShort((short) (value.length == 0 ? others : others | property.flag()))
            .put(bytes, FLAG_BYTES, start - FLAG_BYTES)
            .put(value)
            .put(bytes, end, bytes.length - end)
            .array());
  }

  private int start(Property property) {
    return starts[property.index()];
  }

  private int end(Property property) {
    return starts[property.index() + 1];
  }
}
