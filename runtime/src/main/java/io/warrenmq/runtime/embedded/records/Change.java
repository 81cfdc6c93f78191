package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.ExchangeType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every record but a {@link Body}. Each takes effect whole or not at all, and starts with its type.
 * One that names an entry which is gone does nothing.
 */
@SuppressWarnings(
    "ArrayRecordComponent") // Primitive arrays for speed; these records are never compared.
public sealed interface Change {
  void write(RecordOutput out);

  static Change read(ByteBuffer in) {
    byte type = in.get();
    return switch (type) {
      case Put.TYPE -> Put.read(in);
      case Update.TYPE -> new Update(EntryState.read(in));
      case Remove.TYPE -> new Remove(readNumbers(in));
      case Take.TYPE -> new Take(readNumbers(in));
      case QueueDefined.TYPE -> QueueDefined.read(in);
      case ExchangeDefined.TYPE -> ExchangeDefined.read(in);
      case BindingDefined.TYPE ->
          new BindingDefined(RecordInput.count(in), StoredBinding.read(in), RecordInput.flag(in));
      case Undefined.TYPE -> new Undefined(RecordInput.count(in));
      default -> throw RecordInput.malformed("the unknown type " + type);
    };
  }

  /**
   * Adds entries for the body just before it, or overwrites them, and removes others. A send, a
   * replacement, a retry, a move and a compaction's copy are each one of these.
   *
   * @param indexedFields the message's key and group, so that replay need not read bodies
   */
  record Put(int bodyLength, List<EntryState> entries, long[] removed, IndexedFields indexedFields)
      implements Change {
    static final byte TYPE = 2;

    @Override
    public void write(RecordOutput out) {
      out.putByte(TYPE).putCount(bodyLength).putCount(entries.size());
      for (EntryState entry : entries) {
        entry.write(out);
      }
      writeNumbers(out, removed);
      indexedFields.write(out);
    }

    private static Put read(ByteBuffer in) {
      int bodyLength = (int) RecordInput.count(in);
      List<EntryState> entries = new ArrayList<>(1);
      for (int left = RecordInput.length(in); left > 0; left--) {
        entries.add(EntryState.read(in));
      }
      return new Put(bodyLength, entries, readNumbers(in), IndexedFields.read(in));
    }
  }

  /** Overwrites an entry's state, and leaves its body where it is. */
  record Update(EntryState entry) implements Change {
    static final byte TYPE = 3;

    @Override
    public void write(RecordOutput out) {
      entry.write(out.putByte(TYPE));
    }
  }

  /** These entries were acked, cancelled, purged or found damaged. */
  record Remove(long[] numbers) implements Change {
    static final byte TYPE = 4;

    @Override
    public void write(RecordOutput out) {
      writeNumbers(out.putByte(TYPE), numbers);
    }
  }

  /** These entries are about to be handed to consumers. */
  record Take(long[] numbers) implements Change {
    static final byte TYPE = 5;

    @Override
    public void write(RecordOutput out) {
      writeNumbers(out.putByte(TYPE), numbers);
    }
  }

  /** Adds a queue, or overwrites it. Its entries may come earlier in the log. */
  record QueueDefined(long id, String name, boolean paused, @Nullable QueueOptions options)
      implements Change {
    static final byte TYPE = 6;

    @Override
    public void write(RecordOutput out) {
      out.putByte(TYPE).putCount(id).putText(name).putFlag(paused);
      out.putOptional(options, (unused, given) -> given.write(out));
    }

    private static QueueDefined read(ByteBuffer in) {
      return new QueueDefined(
          RecordInput.count(in),
          RecordInput.text(in),
          RecordInput.flag(in),
          RecordInput.optional(in, QueueOptions::read));
    }
  }

  /** Adds an exchange, or overwrites it. Its entries are its delayed messages. */
  record ExchangeDefined(
      long id, String name, ExchangeType type, boolean paused, @Nullable ExchangeOptions options)
      implements Change {
    static final byte TYPE = 7;

    @Override
    public void write(RecordOutput out) {
      out.putByte(TYPE).putCount(id).putText(name);
      out.putByte(Codes.EXCHANGE_TYPES.indexOf(type)).putFlag(paused);
      out.putOptional(options, (unused, given) -> given.write(out));
    }

    private static ExchangeDefined read(ByteBuffer in) {
      return new ExchangeDefined(
          RecordInput.count(in),
          RecordInput.text(in),
          RecordInput.choice(Codes.EXCHANGE_TYPES, in.get()),
          RecordInput.flag(in),
          RecordInput.optional(in, ExchangeOptions::read));
    }
  }

  /**
   * Adds a binding, or overwrites it.
   *
   * @param declared whether the application declared it; if so, it is pruned once that no longer
   *     does
   */
  record BindingDefined(long id, StoredBinding binding, boolean declared) implements Change {
    static final byte TYPE = 8;

    @Override
    public void write(RecordOutput out) {
      binding.write(out.putByte(TYPE).putCount(id));
      out.putFlag(declared);
    }
  }

  /** Removes the queue, exchange or binding with this id, and any entries of it. */
  record Undefined(long id) implements Change {
    static final byte TYPE = 9;

    @Override
    public void write(RecordOutput out) {
      out.putByte(TYPE).putCount(id);
    }
  }

  private static void writeNumbers(RecordOutput out, long[] numbers) {
    out.putCount(numbers.length);
    for (long number : numbers) {
      out.putCount(number);
    }
  }

  private static long[] readNumbers(ByteBuffer in) {
    long[] numbers = new long[RecordInput.length(in)];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = RecordInput.count(in);
    }
    return numbers;
  }
}
