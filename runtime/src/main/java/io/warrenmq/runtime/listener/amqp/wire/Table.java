package io.warrenmq.runtime.listener.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.impl.ValueReader;
import com.rabbitmq.client.impl.ValueWriter;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * A field table, kept as its bytes, since a decoded one has lost its order and its unsigned types.
 * This is the only class that touches the client library's internal codec, and it gives that codec
 * only tables that it has checked.
 */
public final class Table {
  public static final int MAX_DEPTH = 16;
  public static final Table EMPTY = new Table(new byte[0]);

  /** The entries, without the length in front of them. */
  private final byte[] entries;

  private Table(byte[] entries) {
    this.entries = entries;
  }

  public static Table parse(byte[] entries) {
    check(new Fields(Unpooled.wrappedBuffer(entries)));
    return new Table(entries);
  }

  public static Table of(Map<String, ?> values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new ValueWriter(new DataOutputStream(bytes)).writeTable(Collections.unmodifiableMap(values));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Table(Arrays.copyOfRange(bytes.toByteArray(), Integer.BYTES, bytes.size()));
  }

  public byte[] entries() {
    return entries;
  }

  /** A new map, with the value types of the client library. A void value is null. */
  public Map<String, Object> toMap() {
    if (entries.length == 0) {
      return new HashMap<>();
    }
    byte[] copy = encoded();
    Fields in = new Fields(Unpooled.wrappedBuffer(copy)).skip(Integer.BYTES);
    // RabbitMQ accepts both 'L' and 'l' for a long, but its client library only 'l'.
    skipEntries(in, 1, letter -> copy[letter] = 'l');
    try {
      return new ValueReader(new DataInputStream(new ByteArrayInputStream(copy))).readTable();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** With these entries in place of any of the same names. The others keep their bytes. */
  public Table with(Map<String, ?> changes) {
    byte[] kept = without(changes.keySet()).entries;
    byte[] added = of(changes).entries;
    return new Table(ByteBuffer.allocate(kept.length + added.length).put(kept).put(added).array());
  }

  Table without(Set<String> names) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    Fields in = new Fields(Unpooled.wrappedBuffer(entries));
    while (in.remaining() > 0) {
      int start = in.position();
      String name = new String(in.bytes(in.octet()), UTF_8);
      skipValue(in, 1, letter -> {});
      if (!names.contains(name)) {
        kept.write(entries, start, in.position() - start);
      }
    }
    return new Table(kept.toByteArray());
  }

  /** As it is sent, with its length in front. */
  byte[] encoded() {
    return ByteBuffer.allocate(Integer.BYTES + entries.length)
        .putInt(entries.length)
        .put(entries)
        .array();
  }

  static void check(Fields entries) {
    skipEntries(entries, 1, letter -> {});
  }

  /** {@code onCapitalL} is given the position of each type letter 'L'. */
  private static void skipEntries(Fields in, int depth, IntConsumer onCapitalL) {
    while (in.remaining() > 0) {
      skipValue(in.skip(in.octet()), depth, onCapitalL);
    }
  }

  /** The type letters are RabbitMQ's, which differ from the specification's. */
  private static void skipValue(Fields in, int depth, IntConsumer onCapitalL) {
    int type = in.octet();
    switch (type) {
      case 'V' -> {}
      case 't', 'b', 'B' -> in.skip(1);
      case 's', 'u' -> in.skip(2);
      case 'I', 'i', 'f' -> in.skip(4);
      case 'D' -> in.skip(5);
      case 'l', 'd', 'T' -> in.skip(8);
      case 'L' -> {
        onCapitalL.accept(in.position() - 1);
        in.skip(8);
      }
      case 'S', 'x' -> in.skip(in.longInt());
      case 'F' -> skipEntries(nested(in, depth), depth + 1, onCapitalL);
      case 'A' -> {
        for (Fields items = nested(in, depth); items.remaining() > 0; ) {
          skipValue(items, depth + 1, onCapitalL);
        }
      }
      default ->
          throw ReplyCode.SYNTAX_ERROR.error("a table has a value of unknown type %#x", type);
    }
  }

  private static Fields nested(Fields in, int depth) {
    if (depth >= MAX_DEPTH) {
      throw ReplyCode.SYNTAX_ERROR.error(
          "tables and arrays are nested more than %d deep", MAX_DEPTH);
    }
    return in.slice(in.longInt());
  }
}
