package io.warrenmq.runtime.rabbitmq.publish;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The publishes that are not yet confirmed: waiting to be written, written, or stalled at a full
 * queue. A publish is in one of the three until it ends. The methods that end publishes return
 * them, so that their senders are notified outside the lock. Senders bound how much they have
 * unconfirmed.
 */
final class UnconfirmedPublishes {
  /** The most that are written and unconfirmed. It bounds the copies that a reconnect can cause. */
  private static final int WINDOW = 4_096;

  private final long timeoutNanos;
  private final Deque<PendingPublish> waiting = new ArrayDeque<>();
  private final NavigableMap<Long, PendingPublish> written = new TreeMap<>();
  private final List<PendingPublish> stalled = new ArrayList<>();
  private final Set<Destination> full = new HashSet<>();

  /** Every accepted publish whose sender has not been notified of the result. */
  private final Set<PendingPublish> unnotified = new LinkedHashSet<>();

  private long accepted;
  private long nextNumber = 1;
  private long progressNanos = System.nanoTime();
  private long lastAnswered;
  private long unansweredSinceNanos;
  private long drainingSinceNanos;
  private boolean draining;
  private boolean closed;

  UnconfirmedPublishes(Duration timeout) {
    this.timeoutNanos = timeout.toNanos();
  }

  /** Returns why the publish is refused, or null if it is accepted. */
  synchronized @Nullable WarrenException offer(PendingPublish publish) {
    if (closed || (draining && publish.isSend())) {
      return RabbitErrors.stopped();
    }

    unnotified.add(publish);
    publish.order = accepted++;
    publish.waitingSinceNanos = System.nanoTime();
    waiting.add(publish);
    return null;
  }

  /** The next publish to write, which takes the channel's next confirm number. */
  synchronized @Nullable PendingPublish take() {
    for (PendingPublish next = waiting.peek();
        next != null && hasRoomFor(next);
        next = waiting.peek()) {
      waiting.remove();
      if (next.kind == PendingPublish.Kind.WAITING_SEND && full.contains(next.destination())) {
        stalled.add(next);
        continue;
      }
      next.waitingSinceNanos = waitingSince(next);
      next.returned = false;
      if (lastAnswered == nextNumber - 1) {
        unansweredSinceNanos = System.nanoTime();
      }
      written.put(nextNumber++, next);
      return next;
    }
    return null;
  }

  /** After RabbitMQ has closed a channel, publishes go singly to find the one that caused it. */
  private boolean hasRoomFor(PendingPublish next) {
    return written.isEmpty()
        || (written.size() < WINDOW
            && !next.writeAlone
            && !written.firstEntry().getValue().writeAlone);
  }

  /** Takes back the number of the last {@link #take}, whose publish was never written. */
  synchronized List<PendingPublish> unwritten() {
    return end(written.subMap(--nextNumber, true, nextNumber, true).values());
  }

  synchronized void addressed(PendingPublish publish, String exchange, String routingKey) {
    publish.exchange = exchange;
    publish.routingKey = routingKey;
  }

  /** Marks a publish as unroutable. A return has no confirm number, and precedes the confirm. */
  synchronized void returned(@Nullable MessageId id, String exchange, String routingKey) {
    written.values().stream()
        .filter(publish -> !publish.returned && publish.message.id().equals(id))
        .filter(
            publish -> publish.exchange.equals(exchange) && publish.routingKey.equals(routingKey))
        .findFirst()
        .ifPresent(publish -> publish.returned = true);
  }

  synchronized List<PendingPublish> answered(long number, boolean andEarlier) {
    progressNanos = System.nanoTime();
    unansweredSinceNanos = progressNanos;
    lastAnswered = Math.max(lastAnswered, number);
    return end(written.subMap(andEarlier ? 0 : number, true, number, true).values());
  }

  /** Keeps a refused publish for the next {@link #resume}. False if a stop rules that out. */
  synchronized boolean stall(PendingPublish publish) {
    if (closed || (draining && publish.kind == PendingPublish.Kind.WAITING_SEND)) {
      return false;
    }
    stalled.add(publish);
    full.add(publish.destination());
    return true;
  }

  synchronized boolean resume() {
    boolean any = !stalled.isEmpty();
    putBack(stalled);
    full.clear();
    return any;
  }

  /**
   * Starts on a new channel. What was written on the old one is written again.
   *
   * @param refused whether RabbitMQ closed the old one because of a publish
   * @return the publish that is known to be the cause
   */
  synchronized List<PendingPublish> restart(boolean refused) {
    nextNumber = 1;
    lastAnswered = 0;
    if (refused && written.size() == 1 && written.firstEntry().getValue().writeAlone) {
      progressNanos = System.nanoTime();
      return end(written.values());
    }
    written.values().forEach(publish -> publish.writeAlone |= refused);
    putBack(written.values());
    return List.of();
  }

  private void putBack(Collection<PendingPublish> publishes) {
    publishes.stream()
        .sorted(Comparator.comparingLong((PendingPublish publish) -> publish.order).reversed())
        .forEachOrdered(waiting::addFirst);
    publishes.clear();
  }

  /** Whether RabbitMQ owes an answer, and has given none at all for the whole timeout. */
  synchronized boolean isUnanswered(long nowNanos) {
    return lastAnswered < nextNumber - 1 && nowNanos - unansweredSinceNanos > timeoutNanos;
  }

  /** Called while RabbitMQ blocks publishers, since it sends no confirms then. */
  synchronized void restartAnswerTimeout(long nowNanos) {
    unansweredSinceNanos = nowNanos;
  }

  /**
   * Ends the sends that have timed out. An unwritten send never times out while confirms arrive.
   */
  synchronized List<PendingPublish> expire(long nowNanos) {
    List<PendingPublish> late =
        endIf(written.values(), p -> isLate(p, nowNanos - p.waitingSinceNanos));
    if (nowNanos - progressNanos > timeoutNanos) {
      late.addAll(endIf(waiting, p -> isLate(p, nowNanos - waitingSince(p))));
    }
    return late;
  }

  private boolean isLate(PendingPublish publish, long waitedNanos) {
    return (publish.kind == PendingPublish.Kind.SEND || draining) && waitedNanos > timeoutNanos;
  }

  private long waitingSince(PendingPublish publish) {
    return progressNanos - publish.waitingSinceNanos > 0
        ? progressNanos
        : publish.waitingSinceNanos;
  }

  /**
   * Begins the stop: refuses new sends, ends those that wait for room, and lets any publish time
   * out.
   */
  synchronized List<PendingPublish> drain() {
    draining = true;
    drainingSinceNanos = System.nanoTime();
    return endIf(stalled, publish -> publish.kind == PendingPublish.Kind.WAITING_SEND);
  }

  synchronized boolean isDraining() {
    return draining;
  }

  synchronized void notified(PendingPublish publish) {
    unnotified.remove(publish);
  }

  /** Whether every sender has been notified, so that no callback can still publish. */
  synchronized boolean isEmpty() {
    return unnotified.isEmpty();
  }

  /** Whether the stop has had no confirm for so long that every publish should have timed out. */
  synchronized boolean isDrainStuck(long nowNanos) {
    return Math.min(nowNanos - progressNanos, nowNanos - drainingSinceNanos) > 2 * timeoutNanos;
  }

  /** Returns the publishes whose senders have not been notified. It may be repeated. */
  synchronized List<PendingPublish> close() {
    closed = true;
    waiting.clear();
    written.clear();
    stalled.clear();
    return List.copyOf(unnotified);
  }

  private List<PendingPublish> endIf(
      Collection<PendingPublish> publishes, Predicate<PendingPublish> ends) {
    List<PendingPublish> ended = new ArrayList<>();
    publishes.removeIf(publish -> ends.test(publish) && ended.add(publish));

    return ended;
  }

  private List<PendingPublish> end(Collection<PendingPublish> publishes) {
    return endIf(publishes, publish -> true);
  }
}
