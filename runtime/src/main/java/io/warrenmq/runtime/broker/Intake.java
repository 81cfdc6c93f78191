package io.warrenmq.runtime.broker;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.broker.records.Body;
import io.warrenmq.runtime.broker.records.History;
import io.warrenmq.runtime.broker.records.Labels;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each send, and stores it. */
final class Intake {
  /** The most that a temporary queue holds. Past it, its oldest message is dropped. */
  private static final long TEMPORARY_LENGTH = 100_000;

  private static final long RETRY_WAITING = 50 * Micros.MILLISECOND;
  private static final int WAITING_SENDS_A_TURN = 1024;

  /** One sender. Any thread may send on it. */
  static final class Line implements Sender {
    final Engine engine;
    final Destination destination;
    final WhenFull whenFull;
    private final @Nullable BrokerTransaction transaction;
    private final ArrayDeque<Send> waiting = new ArrayDeque<>(0);

    Line(
        Engine engine,
        Destination destination,
        WhenFull whenFull,
        @Nullable BrokerTransaction transaction) {
      this.engine = engine;
      this.destination = destination;
      this.whenFull = whenFull;
      this.transaction = transaction;
    }

    @Override
    public void send(Envelope envelope, Confirm confirm) {
      Send send;
      try {
        send = new Send(this, envelope, confirm);
      } catch (WarrenException refusal) {
        confirm.refused(refusal);
        return;
      }
      engine.mailbox.post(send);
    }
  }

  private enum Result {
    ANSWERED,
    /** Room is being made. */
    STALLED,
    /** It met a limit, and its sender waits at those. */
    WAITS
  }

  private final Engine engine;
  private final Entries entries;
  private final AtomicLong unconfirmedBytes = new AtomicLong();
  private final Set<Line> waitingLines = new LinkedHashSet<>();
  private final Alarms.Alarm retry;

  Intake(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    // Every turn retries them, so the alarm has only to cause one.
    retry = engine.realAlarms.create(() -> {});
  }

  /** On the sender's thread. One message alone is always admitted, however small the limit. */
  void admit(int bytes) {
    long most = engine.settings.maxUnconfirmedBytes();
    long before = unconfirmedBytes.getAndAdd(bytes);
    if (bytes > 0 && before > 0 && before + bytes > most) {
      dismiss(bytes);
      throw new BrokerFullException(
          "Sends of %d bytes await the disk, and quarkus.warren.max-unconfirmed-bytes is %d. Await some before sending more"
              .formatted(before, most));
    }
  }

  void dismiss(int bytes) {
    unconfirmedBytes.addAndGet(-bytes);
  }

  /** As {@link Command#run}. */
  boolean take(Send send) {
    Result result = send.line.waiting.isEmpty() ? attempt(send) : Result.WAITS;
    if (result == Result.WAITS) {
      send.line.waiting.add(send);
      waitingLines.add(send.line);
    }
    return result != Result.STALLED;
  }

  void retryWaiting() {
    if (waitingLines.isEmpty()) {
      return;
    }
    for (Line line : waitingLines) {
      int left = WAITING_SENDS_A_TURN;
      while (left-- > 0
          && !line.waiting.isEmpty()
          && attempt(line.waiting.getFirst()) == Result.ANSWERED) {
        line.waiting.removeFirst();
      }
    }
    waitingLines.removeIf(line -> line.waiting.isEmpty());
    retry.ringIn(RETRY_WAITING);
  }

  void abandonWaiting(WarrenException reason) {
    waitingLines.forEach(line -> line.waiting.forEach(send -> send.abandon(reason)));
  }

  private Result attempt(Send send) {
    try {
      return send.line.destination.isQueue() ? sendToQueue(send) : sendToExchange(send);
    } catch (WarrenException refusal) {
      send.refuse(refusal);
      return Result.ANSWERED;
    }
  }

  private Result sendToQueue(Send send) {
    Result noRoom = checkRoom(send, 1);
    if (noRoom != null) {
      return noRoom;
    }
    Queue queue = engine.catalog.ensureQueue(send.line.destination.name());
    return store(send, queue, List.of(queue));
  }

  private Result sendToExchange(Send send) {
    Exchange exchange = engine.catalog.exchange(send.line.destination.name());
    List<Queue> targets =
        engine.catalog.route(exchange, send.routingKey, send.metadata.getHeaders());
    if (targets.isEmpty() && exchange.needsAMatch()) {
      throw new UnroutableException(
          "No binding of the %s matches %s"
              .formatted(
                  send.line.destination,
                  exchange.type == ExchangeType.HEADERS
                      ? "the headers "
                          + Text.oneLine(send.metadata.getHeaders().keySet().toString())
                      : "the routing key " + Text.quote(send.routingKey)));
    }
    if (send.isDelayed() || exchange.holder.paused) {
      targets = List.of(exchange.holder);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, exchange.holder, targets);
  }

  private @Nullable Result checkRoom(Send send, int copies) {
    long most = engine.settings.maxIndexBytes();
    if (entries.bytes() >= most) {
      return atLimit(
          send,
          () ->
              new BrokerFullException(
                  "The index of %d stored messages has reached quarkus.warren.max-index-memory, %d bytes"
                      .formatted(entries.count(), most)));
    }
    return switch (engine.space().forSend(Ledger.bytesToPut(send.encoded, copies + 1))) {
      case YES -> null;
      case SOON -> Result.STALLED;
      case NO ->
          atLimit(
              send,
              () ->
                  new BrokerFullException(
                      "The disk of Warren's data directory is full, or at"
                          + " quarkus.warren.min-free-disk. Sends resume once there is room"));
    };
  }

  private static Result atLimit(Send send, Supplier<WarrenException> limit) {
    if (send.line.whenFull == WhenFull.WAIT) {
      return Result.WAITS;
    }
    send.refuse(limit.get());
    return Result.ANSWERED;
  }

  /** {@code scope} is the queue or the exchange's holder, in which the key is to be unique. */
  private Result store(Send send, Queue scope, List<Queue> targets) {
    BrokerTransaction transaction = send.line.transaction;
    String key = send.metadata.getKey().orElse(null);
    OnDuplicate rule = send.metadata.getOnDuplicate();
    int[] duplicates = SlotList.EMPTY;
    if (transaction != null) {
      transaction.checkOpen();
    }
    if (key != null && rule == OnDuplicate.FAIL) {
      engine.keys.refuseDuplicate(
          scope, key, transaction == null ? 0 : transaction.cancelledUpTo(scope, key));
    } else if (key != null) {
      duplicates =
          engine.keys.waiting(scope, key, rule == OnDuplicate.REPLACE && transaction == null);
      if (rule == OnDuplicate.KEEP && duplicates.length > 0 && transaction == null) {
        send.confirmAs(entries.keys.messageId(duplicates[0]));
        return Result.ANSWERED;
      }
    }
    for (Queue target : targets) {
      long most = target.policy().maxLength();
      if (!target.temporary
          && target.holdsMoreThan(
              most - 1 + (target == scope ? Math.min(1, duplicates.length) : 0))) {
        return atLimit(
            send,
            () ->
                new QueueFullException(
                    "The " + target.address() + " is at its max-length of " + most));
      }
    }
    MessageId id = new MessageId(send.sentAt, engine.ledger().nextNumber());
    Body body = new Body(id, History.NONE, send.encoded);
    Arrival arrival = Arrival.of(send.metadata, send.due, !send.isDelayed());
    int[] slots =
        place(
            body,
            send.metadata,
            arrival,
            targets,
            transaction == null ? duplicates : SlotList.EMPTY);
    if (transaction == null) {
      schedule(slots);
    } else {
      transaction.hold(scope, send.metadata, slots);
    }
    send.confirmAs(id);
    return Result.ANSWERED;
  }

  /** Stores one body with an entry in each target, in place of the replaced. Schedules nothing. */
  int[] place(
      Body body, OutgoingMetadata metadata, Arrival arrival, List<Queue> targets, int[] replaced) {
    if (targets.isEmpty()) {
      engine.status.unheard();
      Arrays.stream(replaced).forEach(engine.ledger()::remove);
      return SlotList.EMPTY;
    }
    Labels labels = Labels.of(body.id(), metadata);
    int[] slots = new int[targets.size()];
    for (int i = 0; i < slots.length; i++) {
      Queue target = targets.get(i);
      slots[i] = entries.add(arrival.in(target, engine.ledger().nextNumber()), target, labels);
    }
    engine.ledger().put(body, labels, slots, replaced);
    return slots;
  }

  void schedule(int[] slots) {
    for (int slot : slots) {
      Queue queue = entries.queue(slot);
      queue.schedule(slot);
      if (queue.temporary
          && queue.holdsMoreThan(Math.min(TEMPORARY_LENGTH, queue.policy().maxLength()))) {
        int[] oldest = new Scan(engine, queue, MessageState.READY, MessageState.DELAYED).next(1);
        engine.ledger().remove(oldest.length > 0 ? oldest[0] : slot);
      }
    }
  }
}
