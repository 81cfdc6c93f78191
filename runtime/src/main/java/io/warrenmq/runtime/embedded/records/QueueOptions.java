package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The stored options of a queue that a listener's client declared. Settings that name the queue
 * override all but its lifetime, and a channel that uses the queue drops the options.
 *
 * @param deadLetters the exchange for dead letters, if there is one
 * @param declaration whatever the listener needs in order to compare a later declaration
 * @param kept which dead letters go to {@code <name>.dead} if no exchange routes them; the others
 *     are dropped
 */
@SuppressWarnings("ArrayRecordComponent") // Opaque, and never changed.
public record QueueOptions(
    Lifetime lifetime,
    Handling handling,
    Bounds bounds,
    @Nullable DeadLetters deadLetters,
    byte[] declaration,
    Kept kept) {

  /** Keeps no dead letters but those that the client's own exchange routes. */
  public QueueOptions(
      Lifetime lifetime,
      Handling handling,
      Bounds bounds,
      @Nullable DeadLetters deadLetters,
      byte[] declaration) {
    this(lifetime, handling, bounds, deadLetters, declaration, Kept.NONE);
  }

  public QueueOptions with(Handling newHandling, Kept newKept) {
    return new QueueOptions(lifetime, newHandling, bounds, deadLetters, declaration, newKept);
  }

  /** The dead letters that are kept although no exchange routes them. */
  public enum Kept {
    NONE,
    ALL,
    /** Those that have used up their attempts. */
    EXHAUSTED;

    public boolean includes(DeathReason reason) {
      return this == ALL
          || (this == EXHAUSTED
              && (reason == DeathReason.MAX_ATTEMPTS || reason == DeathReason.CRASHED));
    }
  }

  /**
   * When the queue is deleted.
   *
   * @param autoDelete when its last consumer has left
   * @param expires when it has had no consumer, poll or declaration for this long
   */
  public record Lifetime(boolean durable, boolean autoDelete, @Nullable Duration expires) {
    public static final Lifetime DURABLE = new Lifetime(true, false, null);
  }

  /**
   * How the queue delivers. A retry that names no delay, and a lapse, put the message back in its
   * place.
   *
   * @param maxPriority up to 255; a higher priority counts as this
   * @param singleConsumer only one consumer gets messages, until it leaves
   */
  public record Handling(Duration lease, int maxAttempts, int maxPriority, boolean singleConsumer) {
    public Handling withLease(Duration newLease) {
      return new Handling(newLease, maxAttempts, maxPriority, singleConsumer);
    }

    public Handling withMaxAttempts(int newMaxAttempts) {
      return new Handling(lease, newMaxAttempts, maxPriority, singleConsumer);
    }
  }

  /**
   * The limits on waiting messages. A limit that does not apply is {@link QueuePolicy#UNLIMITED}.
   *
   * @param ttl with zero, a message expires unless a consumer can take it at once
   * @param maxBytes of bodies
   */
  public record Bounds(@Nullable Duration ttl, long maxLength, long maxBytes, Overflow overflow) {
    public static final Bounds NONE =
        new Bounds(null, QueuePolicy.UNLIMITED, QueuePolicy.UNLIMITED, Overflow.REFUSE);
  }

  /** What happens when a message is sent to a full queue. */
  public enum Overflow {
    /** The send fails with {@code QueueFullException}. */
    REFUSE,
    /** The same, and the message is dead-lettered. */
    REFUSE_AND_DEAD_LETTER,
    /** The first in the queue is dead-lettered. */
    DROP_FIRST
  }

  /**
   * Where dead letters go. The exchange with the empty name routes to the queue that the key names.
   *
   * @param routingKey the message's own if null
   */
  public record DeadLetters(String exchange, @Nullable String routingKey) {}

  void write(RecordOutput out) {
    out.putFlag(lifetime.autoDelete()).putOptional(lifetime.expires(), RecordOutput::putDuration);
    out.putDuration(handling.lease()).putCount(handling.maxAttempts());
    out.putCount(handling.maxPriority()).putFlag(handling.singleConsumer());
    out.putOptional(bounds.ttl(), RecordOutput::putDuration);
    out.putCount(bounds.maxLength()).putCount(bounds.maxBytes());
    out.putByte(Codes.OVERFLOWS.indexOf(bounds.overflow()));
    out.putOptional(
        deadLetters,
        (o, to) -> o.putText(to.exchange()).putOptional(to.routingKey(), RecordOutput::putText));
    out.putBytes(declaration).putByte(Codes.KEPT.indexOf(kept));
  }

  static QueueOptions read(ByteBuffer in) {
    return new QueueOptions(
        new Lifetime(true, RecordInput.flag(in), RecordInput.optional(in, RecordInput::duration)),
        new Handling(
            RecordInput.duration(in),
            (int) RecordInput.count(in),
            (int) RecordInput.count(in),
            RecordInput.flag(in)),
        new Bounds(
            RecordInput.optional(in, RecordInput::duration),
            RecordInput.count(in),
            RecordInput.count(in),
            RecordInput.choice(Codes.OVERFLOWS, in.get())),
        RecordInput.optional(
            in,
            i -> new DeadLetters(RecordInput.text(i), RecordInput.optional(i, RecordInput::text))),
        RecordInput.bytes(in),
        RecordInput.choice(Codes.KEPT, in.get()));
  }
}
