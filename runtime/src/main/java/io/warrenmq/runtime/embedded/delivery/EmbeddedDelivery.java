package io.warrenmq.runtime.embedded.delivery;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.embedded.loop.Command;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.Groups;
import io.warrenmq.runtime.embedded.queue.Reservation;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An entry on its way to a handler, or with one. The broker's thread and the consumer's share its
 * atomic state, and the broker's thread carries out what follows from a change.
 *
 * <pre>
 * RESERVED --claim--> CLAIMED --lease ends--> LAPSED --settle--> VOID
 * RESERVED or CLAIMED --settle--> an Outcome,  --taken back--> VOID
 * </pre>
 */
public final class EmbeddedDelivery implements RemoteDelivery, Reservation, Command {
  private enum Stage {
    RESERVED,
    CLAIMED,
    LAPSED,
    VOID
  }

  private static final long UNCLAIMED = Long.MIN_VALUE;
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  /** What a delivery takes in memory beyond its body. */
  static final int OVERHEAD_BYTES = 300;

  final QueueDeliveries deliveries;
  public final int slot;

  final long position;
  final long rankKey;
  public final long number;

  /** Whether other messages wait for its outcome. */
  final boolean othersWait;

  /** The consumer that it was handed to. Guarded by the {@link DeliveryBuffer}. */
  DeliveryBuffer.@Nullable Subscriber subscriber;

  // For the broker's thread.
  int bytes;
  int openIndex;
  boolean published;
  boolean leftRateLimit;
  public boolean overdue;
  Groups.@Nullable Group stalledGroup;

  private final int attempt;
  private final long due;
  private final boolean redelivered;

  private final AtomicReference<Object> state = new AtomicReference<>(Stage.RESERVED);
  private @Nullable Body body;
  private @Nullable Runnable onLapse;
  private volatile long leaseEnd = UNCLAIMED;

  EmbeddedDelivery(QueueDeliveries deliveries, EntryTable entries, int slot) {
    this.deliveries = deliveries;
    this.slot = slot;
    bytes = bytesOf(entries, slot);
    position = entries.position(slot);
    rankKey = entries.byPriority.key(slot);
    number = entries.number(slot);
    attempt = entries.attempts(slot) + 1;
    due = entries.due(slot);
    redelivered = entries.has(slot, EntryState.HOLDS_GROUP);
    othersWait = entries.group(slot) != null || entries.crashes(slot) > 0;
  }

  /** What a delivery of the entry takes in memory. */
  static int bytesOf(EntryTable entries, int slot) {
    return entries.length(slot) + OVERHEAD_BYTES;
  }

  @Override
  public boolean claim(Runnable onLapse) {
    if (!isReserved() || deliveries.loop.isStopped()) {
      return false;
    }
    long now = deliveries.loop.time.steady();
    this.onLapse = onLapse;
    leaseEnd = now + deliveries.leaseMicros();
    if (!state.compareAndSet(Stage.RESERVED, Stage.CLAIMED)) {
      return false;
    }
    deliveries.claimed(this, now);
    deliveries.queue.totals.lateness().add(deliveries.loop.time.wall() - due);
    return true;
  }

  @Override
  public boolean settle(Outcome outcome) {
    while (true) {
      Object seen = state.get();
      if (seen == Stage.RESERVED || seen == Stage.CLAIMED) {
        if (state.compareAndSet(seen, outcome)) {
          // Posted first, so that it is recorded before the consumer's next outcome.
          deliveries.loop.mailbox.post(this, othersWait || !(outcome instanceof Outcome.Ack));
          try {
            deliveries.buffer.remove(this);
          } catch (OutOfMemoryError e) {
            // A delivery may have been lost in the half-done change.
            deliveries.loop.mailbox.abort(e);
          }
          return true;
        }
      } else {
        if (state.compareAndSet(Stage.LAPSED, Stage.VOID)) {
          deliveries.loop.post(() -> deliveries.leases.handlerEnded(this));
        }
        return false;
      }
    }
  }

  /** Applies the outcome, on the broker's thread. */
  @Override
  public boolean run() {
    return !deliveries.holds(this)
        || deliveries.settlements.settle(this, (Outcome) requireNonNull(state.get()));
  }

  @Override
  public synchronized boolean extendLease(Duration duration) {
    boolean running = isClaimed();
    if (running) {
      leaseEnd =
          Math.max(leaseEnd, deliveries.loop.time.steady() + SendRules.clampedMicros(duration));
    }
    return running;
  }

  @Override
  public void renewLease() {
    setLease(Micros.toDuration(deliveries.leaseMicros()));
  }

  @Override
  public synchronized boolean setLease(Duration duration) {
    boolean running = isClaimed();
    if (running) {
      long end = deliveries.loop.time.steady() + SendRules.clampedMicros(duration);
      leaseEnd = end;
      deliveries.loop.post(() -> deliveries.leases.checkBy(end));
    }
    return running;
  }

  @Override
  public void passedOn() {
    deliveries.loop.mailbox.post(
        () -> {
          deliveries.unload(this);
          return true;
        },
        false);
  }

  /** Ends the lease if its time is up. Synchronized against a concurrent extension. */
  synchronized boolean lapse(long now) {
    return leaseEnd <= now && state.compareAndSet(Stage.CLAIMED, Stage.LAPSED);
  }

  boolean voidIfReserved() {
    return state.compareAndSet(Stage.RESERVED, Stage.VOID);
  }

  boolean voidIfClaimed() {
    return state.compareAndSet(Stage.CLAIMED, Stage.VOID);
  }

  @Override
  public boolean withdraw() {
    return deliveries.withdraw(this);
  }

  @Override
  public int bytes() {
    return bytes;
  }

  @Override
  public boolean isReserved() {
    return state.get() == Stage.RESERVED;
  }

  boolean isClaimed() {
    return state.get() == Stage.CLAIMED;
  }

  boolean isSettled() {
    return state.get() instanceof Outcome;
  }

  boolean wasClaimed() {
    return leaseEnd != UNCLAIMED;
  }

  long leaseEnd() {
    return leaseEnd;
  }

  Runnable onLapse() {
    return requireNonNull(onLapse);
  }

  boolean ranksBefore(long otherKey, long otherNumber) {
    return rankKey != otherKey ? rankKey < otherKey : number < otherNumber;
  }

  boolean isLoaded() {
    return body != null;
  }

  @Override
  public void load(Body loaded) {
    if (body == null) {
      body = loaded;
    }
  }

  void dropBody() {
    body = new Body(id(), history(), NO_BYTES);
  }

  Body body() {
    return requireNonNull(body);
  }

  @Override
  public MessageId id() {
    return body().id();
  }

  @Override
  public String queue() {
    return deliveries.queue.name();
  }

  @Override
  public int attempt() {
    return attempt;
  }

  @Override
  public Instant dueAt() {
    return Micros.toInstant(due);
  }

  @Override
  public Envelope envelope() {
    return body().envelope();
  }

  @Override
  public Contents contents() {
    return body().contents();
  }

  @Override
  public History history() {
    return body().history();
  }

  @Override
  public boolean isRedelivered() {
    return redelivered;
  }

  @Override
  public Optional<String> lastFailure() {
    return Optional.ofNullable(body().history().lastFailure());
  }
}
