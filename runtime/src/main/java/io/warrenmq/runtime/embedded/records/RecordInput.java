package io.warrenmq.runtime.embedded.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what {@link RecordOutput} wrote. Every length is checked against the remaining bytes. */
final class RecordInput {
  private RecordInput() {}

  static long count(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
      byte next = in.get();
      value |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw malformed("a number that does not end");
  }

  /** A count of items that take at least a byte each. */
  static int length(ByteBuffer in) {
    long length = count(in);
    if (length > in.remaining()) {
      throw malformed("a length past its end");
    }
    return (int) length;
  }

  static boolean flag(ByteBuffer in) {
    return in.get() != 0;
  }

  static Duration duration(ByteBuffer in) {
    return Micros.toDuration(count(in));
  }

  static <T> @Nullable T optional(ByteBuffer in, Function<ByteBuffer, T> reader) {
    return flag(in) ? reader.apply(in) : null;
  }

  static byte[] bytes(ByteBuffer in) {
    return bytes(in, length(in));
  }

  private static byte[] bytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  static String text(ByteBuffer in) {
    int length = length(in);
    return length == 0 ? "" : new String(bytes(in, length), UTF_8);
  }

  static <T> T choice(List<T> choices, int code) {
    if (code < 0 || code >= choices.size()) {
      throw malformed("the unknown code " + code);
    }
    return choices.get(code);
  }

  static IllegalArgumentException malformed(String fault) {
    return new IllegalArgumentException("A record has " + fault);
  }
}
