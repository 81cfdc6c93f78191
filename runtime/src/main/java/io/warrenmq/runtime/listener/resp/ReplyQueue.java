package io.warrenmq.runtime.listener.resp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.ListenerApi;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One connection's replies, in the order of its requests. Each command adds exactly one. The event
 * loop adds and writes them; any thread may complete one.
 */
final class ReplyQueue {
  private static final Logger LOG = Logger.getLogger(ReplyQueue.class);
  private static final int MAX_OPEN = 4096;
  private static final int MAX_OPEN_BYTES = 1 << 20;
  private static final int BUFFER_BYTES = 32 << 10;

  /** One pending reply. Completing it allocates nothing, so it completes even on a full heap. */
  private final class Slot implements Confirm {
    /** A {@link Reply}, a {@link MessageId} or a {@link Throwable}. */
    volatile @Nullable Object result;

    boolean blocksLaterCommands;
    long memoryBytes;

    /** How many commands in a row have this reply. */
    long times = 1;

    @Override
    public void stored(MessageId id) {
      complete(id);
    }

    @Override
    public void refused(WarrenException reason) {
      complete(reason);
    }

    void complete(Object value) {
      result = value;
      onReady.run();
    }

    Reply reply() {
      Object value = requireNonNull(result);
      if (value instanceof Reply reply) {
        return reply;
      }
      return value instanceof Throwable failure ? errorFor(failure) : Reply.text(value);
    }
  }

  private record Unsynced(Slot slot, Reply reply) {}

  private final Channel channel;
  private final ListenerApi api;
  private final Runnable onReady;
  private final ArrayDeque<Slot> open = new ArrayDeque<>();
  private List<Unsynced> unsynced = new ArrayList<>();
  private long openBytes;

  /** {@code onReady} runs, on any thread, when there may be something to {@link #write}. */
  ReplyQueue(Channel channel, ListenerApi api, Runnable onReady) {
    this.channel = channel;
    this.api = api;
    this.onReady = onReady;
  }

  /** Whether another command may start. */
  boolean hasRoom() {
    return open.isEmpty()
        || (!open.getLast().blocksLaterCommands
            && open.size() < MAX_OPEN
            && openBytes < MAX_OPEN_BYTES);
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void add(Reply reply) {
    addSlot().result = reply;
  }

  /** Consecutive {@code QUEUED} replies share one slot. */
  void addQueued() {
    if (endsWithQueued()) {
      open.getLast().times++;
    } else {
      add(Reply.QUEUED);
    }
  }

  boolean endsWithQueued() {
    return !open.isEmpty() && Reply.QUEUED.equals(open.getLast().result);
  }

  /** For a send. Later commands do not wait for it. */
  Confirm addConfirm() {
    return addSlot();
  }

  /** For an ack or a nack. Later commands do not wait for it, so many share one sync. */
  void addOnceSynced(Reply reply) {
    unsynced.add(new Unsynced(addSlot(), reply));
  }

  /** No later command starts until this reply is written, so each sees the effect of this one. */
  void addAndWait(CompletableFuture<Reply> result) {
    Slot slot = addSlot();
    slot.blocksLaterCommands = true;
    var unused =
        result.whenComplete((reply, failure) -> slot.complete(failure == null ? reply : failure));
  }

  private Slot addSlot() {
    Slot slot = new Slot();
    open.add(slot);
    return slot;
  }

  /** Counts the last request's memory against the limit until its reply is written. */
  void countRequestBytes(long bytes) {
    if (!endsWithQueued()) {
      open.getLast().memoryBytes = bytes;
      openBytes += bytes;
    }
  }

  /** Requests one sync for all replies that were added by {@link #addOnceSynced}. */
  void requestSync() {
    if (unsynced.isEmpty()) {
      return;
    }
    List<Unsynced> batch = unsynced;
    unsynced = new ArrayList<>();
    var unused =
        api.synced()
            .whenComplete(
                (done, failure) -> {
                  for (int i = 0; i < batch.size(); i++) {
                    Unsynced each = batch.get(i);
                    each.slot.result = failure == null ? each.reply : failure;
                  }
                  onReady.run();
                });
  }

  /** Writes completed replies while the channel is writable. Returns whether it wrote any. */
  boolean write() {
    boolean any = false;
    while (isFirstReady() && channel.isWritable()) {
      ByteBuf out = channel.alloc().ioBuffer();
      try {
        while (isFirstReady() && out.readableBytes() < BUFFER_BYTES) {
          takeFirst().reply().writeTo(out);
        }
      } finally {
        // Writing releases the buffer, even if encoding failed.
        var unused = channel.write(out, channel.voidPromise());
      }
      any = true;
    }
    return any;
  }

  /** As {@link #write}, but discards the replies, for a client that has disconnected. */
  boolean drop() {
    boolean any = isFirstReady();
    while (isFirstReady()) {
      takeFirst();
    }
    return any;
  }

  private Slot takeFirst() {
    Slot slot = open.getFirst();
    if (--slot.times == 0) {
      open.removeFirst();
      openBytes -= slot.memoryBytes;
    }
    return slot;
  }

  private boolean isFirstReady() {
    return !open.isEmpty() && open.getFirst().result != null;
  }

  static Reply errorFor(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (isUnknownQueue(cause)) {
      return Reply.error("queue not found");
    }
    if (cause instanceof WarrenException) {
      return Reply.error(requireNonNullElse(cause.getMessage(), "refused"));
    }
    LOG.error("A RESP command failed", cause);
    return Reply.error("internal error; see the application's log");
  }

  /** Gives {@code otherwise} in place of the failure for an unknown queue. */
  static <T> CompletableFuture<T> ifNoQueue(CompletableFuture<T> call, T otherwise) {
    return call.exceptionallyCompose(
        failure ->
            isUnknownQueue(failure)
                ? CompletableFuture.completedFuture(otherwise)
                : CompletableFuture.failedFuture(failure));
  }

  static boolean isUnknownQueue(Throwable failure) {
    return unwrap(failure) instanceof UnknownQueueException;
  }

  private static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException
        ? requireNonNullElse(failure.getCause(), failure)
        : failure;
  }
}
