package io.warrenmq.runtime.embedded;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.records.IndexedFields;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.support.Micros;
import io.warrenmq.runtime.support.Text;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each send, and stores it. */
final class SendProcessor {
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
  private final EntryTable entries;
  final QueueLimits queueLimits;

  private final Set<OrderedSender> waitingSenders = new LinkedHashSet<>();
  private final Alarms.Alarm retry;

  SendProcessor(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    queueLimits = new QueueLimits(engine);
    // Every turn retries them, so the alarm has only to cause one.
    retry = engine.realAlarms.create(() -> {});
  }

  /** As {@link Command#run}. */
  boolean process(SendCommand send) {
    Result result = send.sender.waiting.isEmpty() ? attempt(send) : Result.WAITS;
    if (result == Result.WAITS) {
      send.sender.waiting.add(send);
      waitingSenders.add(send.sender);
    }
    return result != Result.STALLED;
  }

  /** Once a turn. */
  void retryWaiting() {
    if (waitingSenders.isEmpty()) {
      return;
    }
    for (OrderedSender sender : waitingSenders) {
      int left = WAITING_SENDS_A_TURN;
      while (left-- > 0
          && !sender.waiting.isEmpty()
          && attempt(sender.waiting.getFirst()) == Result.ANSWERED) {
        sender.waiting.removeFirst();
      }
    }
    waitingSenders.removeIf(sender -> sender.waiting.isEmpty());
    retry.ringIn(RETRY_WAITING);
  }

  void abandonWaiting(WarrenException reason) {
    for (OrderedSender sender : waitingSenders) {
      for (SendCommand send : sender.waiting) {
        send.abandon(reason);
      }
    }
  }

  private Result attempt(SendCommand send) {
    try {
      return send.destination.isQueue() ? sendToQueue(send) : sendToExchange(send);
    } catch (WarrenException refusal) {
      send.refuse(refusal);
      return Result.ANSWERED;
    }
  }

  private Result sendToQueue(SendCommand send) {
    if (!send.contents.moreKeys().isEmpty()) {
      return sendToSeveralQueues(send);
    }
    String name = send.destination.name();
    if (send.sender.ofClient
        && send.sender.forNewQueues == null
        && engine.registry.findQueue(name) == null) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, 1);
    if (noRoom != null) {
      return noRoom;
    }
    QueueState queue = engine.registry.ensureQueue(name, send.sender.forNewQueues);
    return store(send, queue, List.of(queue));
  }

  /** Each further routing key names a queue too. Those that do not exist are left out. */
  private Result sendToSeveralQueues(SendCommand send) {
    List<QueueState> targets =
        engine.bindings.queuesNamed(send.destination.name(), send.contents.moreKeys());
    if (targets.isEmpty()) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, targets.get(0), targets);
  }

  private Result sendToExchange(SendCommand send) {
    Exchange exchange = engine.registry.exchange(send.destination.name());
    List<QueueState> targets =
        engine.bindings.route(exchange, send.contents.envelope(), send.contents.moreKeys());
    boolean held = send.isDelayed() || exchange.delayedMessages.paused;
    if (targets.isEmpty()) {
      checkUnmatched(send, exchange, held);
    }
    if (held) {
      targets = List.of(exchange.delayedMessages);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, exchange.delayedMessages, targets);
  }

  private void checkUnmatched(SendCommand send, Exchange exchange, boolean held) {
    boolean allowed =
        exchange.needsAMatch() ? held && exchange.options != null : held || !send.sender.ofClient;
    if (allowed) {
      return;
    }
    if (!exchange.needsAMatch()) {
      engine.status.unheard();
    }
    Envelope envelope = send.contents.envelope();
    String what =
        exchange.type == ExchangeType.HEADERS
            ? "the headers " + Text.oneLine(envelope.metadata().getHeaders().keySet().toString())
            : "the routing key " + Text.quote(envelope.routingKey());
    throw new UnroutableException("No binding of the " + send.destination + " matches " + what);
  }

  /** Null if there is room. */
  private @Nullable Result checkRoom(SendCommand send, int copies) {
    DiskBudget.Room room = engine.limits.roomFor(RecordWriter.bytesToPut(send.encoded, copies + 1));
    if (room != DiskBudget.Room.NO) {
      return room == DiskBudget.Room.YES ? null : Result.STALLED;
    }
    if (send.sender.whenFull == WhenFull.WAIT) {
      return Result.WAITS;
    }
    throw engine.limits.refusal();
  }

  /** {@code scope} is the queue or the exchange's holder, in which the key is to be unique. */
  private Result store(SendCommand send, QueueState scope, List<QueueState> targets) {
    BrokerTransaction transaction = send.sender.transaction;
    OutgoingMetadata metadata = send.contents.envelope().metadata();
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
    for (QueueState target : targets) {
      int more = target == scope && found.addsNoLength() ? 0 : 1;
      if (queueLimits.refuses(target, more, send.contents.bodyBytes())) {
        return overflow(send, target);
      }
    }
    Body body = newBody(send);
    int[] slots = addEntries(body, metadata, send.newEntry(), targets, found.replaced());
    if (transaction != null && found.standby()) {
      transaction.holdAsStandby(new HeldSend(entries, body.id(), key, slots));
    } else if (transaction != null) {
      transaction.hold(new HeldSend(entries, body.id(), key, slots), rule);
    } else if (found.standby()) {
      engine.heldSends.addCommittedStandby(new HeldSend(entries, body.id(), key, slots));
    } else {
      schedule(slots);
      if (key != null && rule == OnDuplicate.REPLACE) {
        engine.heldSends.supersede(key);
      } else if (key != null) {
        engine.heldSends.review(key);
      }
    }
    if (key != null && found.standby() && rule == OnDuplicate.FAIL) {
      throw KeyedEntries.duplicate(key);
    }
    send.confirmAs(body.id());
    return Result.ANSWERED;
  }

  private Body newBody(SendCommand send) {
    return new Body(
        new MessageId(send.sentAt, engine.writer.nextNumber()), History.NONE, send.encoded);
  }

  private Result overflow(SendCommand send, QueueState full) {
    if (send.sender.whenFull == WhenFull.WAIT && !send.sender.ofClient) {
      return Result.WAITS;
    }
    if (full.effectivePolicy().overflow() == QueueOptions.Overflow.REFUSE_AND_DEAD_LETTER) {
      int[] slots =
          addEntries(
              newBody(send),
              send.contents.envelope().metadata(),
              send.newEntry(),
              List.of(full),
              SlotList.EMPTY);
      full.markForDeadLettering(slots[0], DeathReason.MAX_LENGTH);
    }
    long most = full.policy().maxLength();
    throw new QueueFullException(
        "The "
            + full.address()
            + " is at its "
            + (most == QueuePolicy.UNLIMITED ? "limit of bytes" : "max-length of " + most));
  }

  /** Stores one body with an entry in each target, in place of the replaced. Schedules nothing. */
  int[] addEntries(
      Body body,
      OutgoingMetadata metadata,
      NewEntry newEntry,
      List<QueueState> targets,
      int[] replaced) {
    if (targets.isEmpty()) {
      engine.status.unheard();
      Arrays.stream(replaced).forEach(engine.writer::remove);
      return SlotList.EMPTY;
    }
    IndexedFields indexedFields = IndexedFields.of(body.id(), metadata);
    int[] slots = new int[targets.size()];
    for (int i = 0; i < slots.length; i++) {
      QueueState target = targets.get(i);
      slots[i] =
          entries.add(newEntry.in(target, engine.writer.nextNumber()), target, indexedFields);
    }
    engine.writer.put(body, indexedFields, slots, replaced);
    return slots;
  }

  void schedule(int... slots) {
    for (int slot : slots) {
      QueueState queue = entries.queue(slot);
      queue.totals.countSent();
      queue.grantZeroTtlGrace(slot);
      queue.schedule(slot);
      queueLimits.trim(queue);
    }
  }
}
