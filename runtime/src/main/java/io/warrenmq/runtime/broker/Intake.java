package io.warrenmq.runtime.broker;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.broker.records.Body;
import io.warrenmq.runtime.broker.records.History;
import io.warrenmq.runtime.broker.records.Labels;
import io.warrenmq.runtime.broker.records.QueueOptions;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each send, and stores it. */
final class Intake {
  private static final long RETRY_WAITING = 50 * Micros.MILLISECOND;
  private static final int WAITING_SENDS_A_TURN = 1024;

  private enum Result {
    ANSWERED,
    /** Room is being made. */
    STALLED,
    /** It met a limit, and its sender waits at those. */
    WAITS
  }

  private final Engine engine;
  private final Entries entries;
  final Capacity capacity;

  private final Set<Line> waitingLines = new LinkedHashSet<>();
  private final Alarms.Alarm retry;

  Intake(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    capacity = new Capacity(engine);
    // Every turn retries them, so the alarm has only to cause one.
    retry = engine.realAlarms.create(() -> {});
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

  /** Once a turn. */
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
    for (Line line : waitingLines) {
      for (Send send : line.waiting) {
        send.abandon(reason);
      }
    }
  }

  private Result attempt(Send send) {
    try {
      return send.destination.isQueue() ? sendToQueue(send) : sendToExchange(send);
    } catch (WarrenException refusal) {
      send.refuse(refusal);
      return Result.ANSWERED;
    }
  }

  private Result sendToQueue(Send send) {
    if (!send.cover.moreKeys().isEmpty()) {
      return sendToSeveralQueues(send);
    }
    String name = send.destination.name();
    if (send.line.ofClient
        && send.line.forNewQueues == null
        && engine.catalog.findQueue(name) == null) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, 1);
    if (noRoom != null) {
      return noRoom;
    }
    Queue queue = engine.catalog.ensureQueue(name, send.line.forNewQueues);
    return store(send, queue, List.of(queue));
  }

  /** Each further routing key names a queue too. Those that do not exist are left out. */
  private Result sendToSeveralQueues(Send send) {
    List<Queue> targets =
        engine.bindings.queuesNamed(send.destination.name(), send.cover.moreKeys());
    if (targets.isEmpty()) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, targets.get(0), targets);
  }

  private Result sendToExchange(Send send) {
    Exchange exchange = engine.catalog.exchange(send.destination.name());
    List<Queue> targets =
        engine.bindings.route(exchange, send.cover.envelope(), send.cover.moreKeys());
    boolean held = send.isDelayed() || exchange.holder.paused;
    if (targets.isEmpty()) {
      checkUnmatched(send, exchange, held);
    }
    if (held) {
      targets = List.of(exchange.holder);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, exchange.holder, targets);
  }

  private void checkUnmatched(Send send, Exchange exchange, boolean held) {
    boolean allowed =
        exchange.needsAMatch() ? held && exchange.options != null : held || !send.line.ofClient;
    if (allowed) {
      return;
    }
    if (!exchange.needsAMatch()) {
      engine.status.unheard();
    }
    Envelope envelope = send.cover.envelope();
    String what =
        exchange.type == ExchangeType.HEADERS
            ? "the headers " + Text.oneLine(envelope.metadata().getHeaders().keySet().toString())
            : "the routing key " + Text.quote(envelope.routingKey());
    throw new UnroutableException("No binding of the " + send.destination + " matches " + what);
  }

  /** Null if there is room. */
  private @Nullable Result checkRoom(Send send, int copies) {
    Space.Room room = engine.admission.roomFor(Ledger.bytesToPut(send.encoded, copies + 1));
    if (room != Space.Room.NO) {
      return room == Space.Room.YES ? null : Result.STALLED;
    }
    if (send.line.whenFull == WhenFull.WAIT) {
      return Result.WAITS;
    }
    throw engine.admission.refusal();
  }

  /** {@code scope} is the queue or the exchange's holder, in which the key is to be unique. */
  private Result store(Send send, Queue scope, List<Queue> targets) {
    BrokerTransaction transaction = send.line.transaction;
    OutgoingMetadata metadata = send.cover.envelope().metadata();
    OnDuplicate rule = metadata.getOnDuplicate();
    ScopedKey key = metadata.getKey().map(text -> new ScopedKey(scope, text)).orElse(null);
    if (transaction != null) {
      transaction.checkOpen();
    }
    Duplicates found =
        key == null
            ? Duplicates.NONE
            : Duplicates.find(key, rule, transaction, engine.keys, engine.heldSends);
    if (found.kept() != null) {
      send.confirmAs(found.kept());
      return Result.ANSWERED;
    }
    for (Queue target : targets) {
      int more = target == scope && found.takesAPlace() ? 0 : 1;
      if (capacity.refuses(target, more, send.cover.bodyBytes())) {
        return overflow(send, target);
      }
    }
    Body body = newBody(send);
    int[] slots = place(body, metadata, send.arrival(), targets, found.replaced());
    if (transaction != null && found.inReserve()) {
      transaction.holdInReserve(new HeldSend(entries, body.id(), key, slots));
    } else if (transaction != null) {
      transaction.hold(new HeldSend(entries, body.id(), key, slots), rule);
    } else if (found.inReserve()) {
      engine.heldSends.reserveCommitted(new HeldSend(entries, body.id(), key, slots));
    } else {
      schedule(slots);
      if (key != null && rule == OnDuplicate.REPLACE) {
        engine.heldSends.supersede(key);
      } else if (key != null) {
        engine.heldSends.review(key);
      }
    }
    if (key != null && found.inReserve() && rule == OnDuplicate.FAIL) {
      throw Keys.duplicate(key);
    }
    send.confirmAs(body.id());
    return Result.ANSWERED;
  }

  private Body newBody(Send send) {
    return new Body(
        new MessageId(send.sentAt, engine.ledger.nextNumber()), History.NONE, send.encoded);
  }

  private Result overflow(Send send, Queue full) {
    if (send.line.whenFull == WhenFull.WAIT && !send.line.ofClient) {
      return Result.WAITS;
    }
    if (full.rules().overflow() == QueueOptions.Overflow.REFUSE_AND_DEAD_LETTER) {
      int[] slots =
          place(
              newBody(send),
              send.cover.envelope().metadata(),
              send.arrival(),
              List.of(full),
              SlotList.EMPTY);
      full.doom(slots[0], DeathReason.MAX_LENGTH);
    }
    long most = full.policy().maxLength();
    throw new QueueFullException(
        "The "
            + full.address()
            + " is at its "
            + (most == QueuePolicy.UNLIMITED ? "limit of bytes" : "max-length of " + most));
  }

  /** Stores one body with an entry in each target, in place of the replaced. Schedules nothing. */
  int[] place(
      Body body, OutgoingMetadata metadata, Arrival arrival, List<Queue> targets, int[] replaced) {
    if (targets.isEmpty()) {
      engine.status.unheard();
      Arrays.stream(replaced).forEach(engine.ledger::remove);
      return SlotList.EMPTY;
    }
    Labels labels = Labels.of(body.id(), metadata);
    int[] slots = new int[targets.size()];
    for (int i = 0; i < slots.length; i++) {
      Queue target = targets.get(i);
      slots[i] = entries.add(arrival.in(target, engine.ledger.nextNumber()), target, labels);
    }
    engine.ledger.put(body, labels, slots, replaced);
    return slots;
  }

  void schedule(int... slots) {
    for (int slot : slots) {
      Queue queue = entries.queue(slot);
      queue.totals.countSent();
      queue.spareIfAwaited(slot);
      queue.schedule(slot);
      capacity.trim(queue);
    }
  }
}
