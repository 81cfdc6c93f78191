package io.warrenmq.runtime.embedded.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A buffer that grows as it is written to. */
public final class RecordOutput {
  private ByteBuffer buffer;

  public RecordOutput(int capacity) {
    buffer = ByteBuffer.allocate(capacity);
  }

  public RecordOutput clear() {
    buffer.clear();
    return this;
  }

  public int size() {
    return buffer.position();
  }

  /** What was written. Only {@link #clear} may follow. */
  public ByteBuffer finish() {
    return buffer.flip();
  }

  RecordOutput putByte(int value) {
    room(Byte.BYTES).put((byte) value);
    return this;
  }

  RecordOutput putFlag(boolean flag) {
    return putByte(flag ? 1 : 0);
  }

  RecordOutput putDuration(Duration duration) {
    return putCount(Micros.of(duration));
  }

  /** A flag, and then the value if there is one. */
  <T> RecordOutput putOptional(@Nullable T value, BiConsumer<RecordOutput, T> writer) {
    putFlag(value != null);
    if (value != null) {
      writer.accept(this, value);
    }
    return this;
  }

  RecordOutput putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  RecordOutput putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  /** Seven bits a byte, lowest first; the top bit says that more follow. */
  RecordOutput putCount(long value) {
    long rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      putByte((int) rest | 0x80);
    }
    return putByte((int) rest);
  }

  RecordOutput putBytes(byte[] bytes) {
    return putCount(bytes.length).putRaw(bytes);
  }

  RecordOutput putText(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  RecordOutput putRaw(byte[] bytes) {
    room(bytes.length).put(bytes);
    return this;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(buffer.capacity() * 2, buffer.position() + bytes);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
