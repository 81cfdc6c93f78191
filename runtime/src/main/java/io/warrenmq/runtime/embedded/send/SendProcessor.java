package io.warrenmq.runtime.embedded.send;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.delivery.QueueLimits;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.storage.BrokerLimits;
import io.warrenmq.runtime.embedded.storage.DiskBudget;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.Exchange;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import io.warrenmq.runtime.support.Micros;
import io.warrenmq.runtime.support.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of each send, and stores it. */
public final class SendProcessor {
  private static final long RETRY_WAITING = 50 * Micros.MILLISECOND;
  private static final int WAITING_SENDS_PER_TURN = 1024;

  private enum Result {
    ANSWERED,
    /** Room is being prepared, and no later command may run before this send. */
    STALLED,
    /** The send met a limit, and its sender has chosen to wait. */
    WAITS
  }

  private final EntryTable entries;
  private final QueueRegistry registry;
  private final BrokerLimits limits;
  private final QueueLimits queueLimits;
  private final KeyedEntries keys;
  private final HeldSends heldSends;
  private final Enqueuer enqueuer;
  private final GroupCommit commits;
  private final BrokerStatus status;
  private final Set<OrderedSender> waitingSenders = new LinkedHashSet<>();
  private final TimerQueue.Timer retry;

  public SendProcessor(
      Loop loop,
      EntryTable entries,
      QueueRegistry registry,
      BrokerLimits limits,
      QueueLimits queueLimits,
      KeyedEntries keys,
      HeldSends heldSends,
      Enqueuer enqueuer,
      GroupCommit commits,
      BrokerStatus status) {
    this.entries = entries;
    this.registry = registry;
    this.limits = limits;
    this.queueLimits = queueLimits;
    this.keys = keys;
    this.heldSends = heldSends;
    this.enqueuer = enqueuer;
    this.commits = commits;
    this.status = status;
    // Every turn retries the waiting sends, so the timer only has to cause a turn.
    retry = loop.realTimers.create(() -> {});
  }

  /** Returns false if it must wait for room that is being prepared, and is then called again. */
  boolean process(SendCommand send) {
    Result result = send.sender.waiting.isEmpty() ? attempt(send) : Result.WAITS;
    if (result == Result.WAITS) {
      send.sender.waiting.add(send);
      waitingSenders.add(send.sender);
    }
    return result != Result.STALLED;
  }

  /** Call once a turn. */
  public void retryWaiting() {
    if (waitingSenders.isEmpty()) {
      return;
    }
    for (OrderedSender sender : waitingSenders) {
      int left = WAITING_SENDS_PER_TURN;
      while (left-- > 0
          && !sender.waiting.isEmpty()
          && attempt(sender.waiting.getFirst()) == Result.ANSWERED) {
        sender.waiting.removeFirst();
      }
    }
    waitingSenders.removeIf(sender -> sender.waiting.isEmpty());
    retry.fireIn(RETRY_WAITING);
  }

  public void abandonWaiting(WarrenException reason) {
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
      // Answered after the sync too, since the refusal may depend on an unsynced message.
      commits.add(send.refused(refusal));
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
        && registry.findQueue(name) == null) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, 1);
    if (noRoom != null) {
      return noRoom;
    }
    QueueState queue = registry.ensureQueue(name, send.sender.forNewQueues);
    return store(send, queue, List.of(queue));
  }

  /** Each further routing key names a queue too. Those that do not exist are left out. */
  private Result sendToSeveralQueues(SendCommand send) {
    List<QueueState> targets =
        registry.bindings.queuesNamed(send.destination.name(), send.contents.moreKeys());
    if (targets.isEmpty()) {
      throw new UnroutableException("There is no " + send.destination);
    }
    Result noRoom = checkRoom(send, targets.size());
    return noRoom != null ? noRoom : store(send, targets.get(0), targets);
  }

  private Result sendToExchange(SendCommand send) {
    Exchange exchange = registry.exchange(send.destination.name());
    List<QueueState> targets =
        registry.bindings.route(exchange, send.contents.envelope(), send.contents.moreKeys());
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
      status.countUnheardBroadcast();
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
    DiskBudget.Room room = limits.roomFor(RecordWriter.bytesToPut(send.encoded, copies + 1));
    if (room != DiskBudget.Room.NO) {
      return room == DiskBudget.Room.YES ? null : Result.STALLED;
    }
    if (send.sender.whenFull == WhenFull.WAIT) {
      return Result.WAITS;
    }
    throw limits.refusal();
  }

  /** {@code scope} is the queue or exchange within which the key is unique. */
  private Result store(SendCommand send, QueueState scope, List<QueueState> targets) {
    TransactionState transaction = send.sender.transaction;
    OutgoingMetadata metadata = send.contents.envelope().metadata();
    OnDuplicate rule = metadata.getOnDuplicate();
    ScopedKey key = metadata.getKey().map(text -> new ScopedKey(scope, text)).orElse(null);
    if (transaction != null) {
      transaction.checkOpen();
    }
    Duplicates found =
        key == null ? Duplicates.NONE : Duplicates.find(key, rule, transaction, keys, heldSends);
    if (found.kept() != null) {
      commits.add(send.storedAs(found.kept()));
      return Result.ANSWERED;
    }
    for (QueueState target : targets) {
      int more = target == scope && found.addsNoLength() ? 0 : 1;
      if (queueLimits.refuses(target, more, send.contents.bodyBytes())) {
        return overflow(send, target);
      }
    }
    Body body = enqueuer.newBody(send.sentAt, send.encoded);
    int[] slots = enqueuer.addEntries(body, metadata, send.newEntry(), targets, found.replaced());
    if (transaction != null && found.standby()) {
      transaction.holdAsStandby(new HeldSend(entries, body.id(), key, slots));
    } else if (transaction != null) {
      transaction.hold(new HeldSend(entries, body.id(), key, slots), rule);
    } else if (found.standby()) {
      heldSends.addCommittedStandby(new HeldSend(entries, body.id(), key, slots));
    } else {
      enqueuer.schedule(slots);
      if (key != null && rule == OnDuplicate.REPLACE) {
        heldSends.supersede(key);
      } else if (key != null) {
        heldSends.resolveStandbys(key);
      }
    }
    if (key != null && found.standby() && rule == OnDuplicate.FAIL) {
      throw KeyedEntries.duplicate(key);
    }
    commits.add(send.storedAs(body.id()));
    return Result.ANSWERED;
  }

  private Result overflow(SendCommand send, QueueState full) {
    if (send.sender.whenFull == WhenFull.WAIT && !send.sender.ofClient) {
      if (!full.holdsUpSender) {
        full.holdsUpSender = true;
        full.wake();
      }
      return Result.WAITS;
    }
    if (full.effectivePolicy().overflow() == QueueOptions.Overflow.REFUSE_AND_DEAD_LETTER) {
      Body body = enqueuer.newBody(send.sentAt, send.encoded);
      OutgoingMetadata metadata = send.contents.envelope().metadata();
      int[] slots =
          enqueuer.addEntries(body, metadata, send.newEntry(), List.of(full), SlotList.EMPTY);
      full.markForDeadLettering(slots[0], DeathReason.MAX_LENGTH);
    }
    long most = full.policy().maxLength();
    throw new QueueFullException(
        "The "
            + full.address()
            + " is at its "
            + (most == QueuePolicy.UNLIMITED ? "limit of bytes" : "max-length of " + most));
  }
}
