package io.warrenmq.runtime.embedded.send;

import static java.util.Objects.requireNonNull;

import io.warrenmq.MessageTooLargeException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.embedded.loop.Callbacks;
import io.warrenmq.runtime.embedded.loop.Command;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.EnvelopeCodec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One send, from its encoding on the sender's thread to its confirm after the sync. */
final class SendCommand implements Command, GroupCommit.Reply {

  private static final int MAX_METADATA_BYTES = 512 << 10;

  /** What a send takes in memory beyond its bytes. */
  private static final int OVERHEAD_BYTES = 200;

  final OrderedSender sender;
  final Destination destination;
  final ByteBuffer encoded;
  final Contents contents;
  final long sentAt;

  private final SendProcessor processor;
  private final long due;

  private final Confirm confirm;
  private int admittedBytes;
  private @Nullable MessageId id;
  private @Nullable WarrenException refusal;
  private boolean answered;

  /** Throws if the send is refused. */
  SendCommand(
      SendProcessor processor,
      OrderedSender sender,
      Destination destination,
      Contents contents,
      long now,
      Confirm confirm) {
    this.processor = processor;
    this.sender = sender;
    this.destination = destination;
    this.contents = contents.withoutBody();
    this.confirm = confirm;
    sentAt = now;
    due = SendRules.dueMicros(contents.envelope().metadata(), now);
    encoded = EnvelopeCodec.encode(contents);
    int metadataBytes = encoded.remaining() - contents.bodyBytes();
    if (metadataBytes > MAX_METADATA_BYTES) {
      throw new MessageTooLargeException(
          "A message for the %s has headers of %d bytes, and the limit for headers is %d"
              .formatted(destination, metadataBytes, MAX_METADATA_BYTES));
    }
    if (sender.unconfirmed != null) {
      admittedBytes = encoded.capacity() + OVERHEAD_BYTES;
      sender.unconfirmed.admit(admittedBytes);
    }
  }

  NewEntry newEntry() {
    return NewEntry.of(contents, due, !isDelayed());
  }

  boolean isDelayed() {
    return due > sentAt;
  }

  @Override
  public boolean run() {
    return processor.process(this);
  }

  @Override
  public boolean runsWhenDiskIsFull() {
    return true;
  }

  GroupCommit.Reply storedAs(MessageId storedId) {
    id = storedId;
    return this;
  }

  GroupCommit.Reply refused(WarrenException reason) {
    refusal = reason;
    return this;
  }

  @Override
  public void abandon(WarrenException reason) {
    refusal = reason;
    release();
  }

  /** Uses no lambda, since linking one needs more heap than a failed store may have. */
  @Override
  public void release() {
    if (answered) {
      return;
    }
    answered = true;
    if (sender.unconfirmed != null) {
      sender.unconfirmed.release(admittedBytes);
      admittedBytes = 0;
    }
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
