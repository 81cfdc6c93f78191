package io.warrenmq.runtime.embedded;

import static java.util.Objects.requireNonNull;

import io.warrenmq.Limits;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.EnvelopeCodec;
import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One message on its way in. Its sender's thread checks, encodes and admits it. */
final class SendCommand implements Command, GroupCommit.Reply {

  private static final int MAX_METADATA_BYTES = 512 << 10;

  /** What a send takes in memory beyond its bytes. */
  private static final int OVERHEAD_BYTES = 200;

  final OrderedSender sender;
  final Destination destination;
  final ByteBuffer encoded;
  final Contents contents;
  final long sentAt;

  private final long due;

  private final Confirm confirm;
  private int admittedBytes;
  private @Nullable MessageId id;
  private @Nullable WarrenException refusal;
  private boolean answered;

  /** Throws what the sender is to be told. */
  SendCommand(OrderedSender sender, Destination destination, Contents contents, Confirm confirm) {
    Envelope envelope = contents.envelope();
    this.destination = destination;
    this.sender = sender;
    this.confirm = confirm;
    Engine engine = sender.engine;
    checkSize(
        "has",
        envelope.body().length,
        engine.settings.maxMessageBytes(),
        "quarkus.warren.max-message-size");
    this.contents = contents.withoutBody();
    sentAt = engine.time.wall();
    due = dueTime(envelope.metadata(), sentAt);
    encoded = EnvelopeCodec.encode(contents);
    checkSize(
        "has headers of",
        encoded.remaining() - envelope.body().length,
        MAX_METADATA_BYTES,
        "the limit for headers");
    admittedBytes = sender.limited ? encoded.capacity() + OVERHEAD_BYTES : 0;
    engine.limits.admit(admittedBytes);
  }

  private void checkSize(String verb, int bytes, int most, String limit) {
    if (bytes > most) {
      throw new MessageTooLargeException(
          "A message for the %s %s %d bytes, and %s is %d"
              .formatted(destination, verb, bytes, limit, most));
    }
  }

  private static long dueTime(OutgoingMetadata metadata, long now) {
    Instant at = metadata.getDeliveryTime().orElse(null);
    return at != null
        ? dueTime(at, now)
        : now + delayMicros(metadata.getDelay().orElse(Duration.ZERO));
  }

  static long dueTime(Instant at, long now) {
    Instant from = Micros.toInstant(now);
    // By hand, since Duration.between finds out by an exception that centuries overflow.
    return now
        + delayMicros(
            Duration.ofSeconds(
                at.getEpochSecond() - from.getEpochSecond(), at.getNano() - from.getNano()));
  }

  static long delayMicros(Duration delay) {
    return Micros.of(Limits.checkDelay(delay));
  }

  NewEntry newEntry() {
    return NewEntry.of(contents, due, !isDelayed());
  }

  boolean isDelayed() {
    return due > sentAt;
  }

  @Override
  public boolean run(Engine engine) {
    return engine.sendProcessor.process(this);
  }

  @Override
  public boolean needsNoRoom() {
    return true;
  }

  void confirmAs(MessageId storedId) {
    id = storedId;
    sender.engine.commits.add(this);
  }

  /** After the sync, as the refusal may rest on a message that is not yet safe. */
  void refuse(WarrenException reason) {
    refusal = reason;
    sender.engine.commits.add(this);
  }

  @Override
  public void abandon(WarrenException reason) {
    refusal = reason;
    release();
  }

  /** With no lambda, since the first use of one needs more heap than a failed store may have. */
  @Override
  public void release() {
    if (answered) {
      return;
    }
    answered = true;
    sender.engine.limits.dismiss(admittedBytes);
    admittedBytes = 0;
    try {
      if (refusal == null) {
        confirm.stored(requireNonNull(id));
      } else {
        confirm.refused(refusal);
      }
    } catch (OutOfMemoryError e) {
      // The sender may still be waiting. This stops the store, which then refuses the send.
      answered = false;
      throw e;
    } catch (RuntimeException | Error e) {
      Callbacks.report(e);
    }
  }
}
