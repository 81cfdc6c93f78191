package io.warrenmq.runtime.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.rabbitmq.Members.Member;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one queue that this instance has fetched, and the subscriptions that take them.
 * Each subscription adds its prefetch on RabbitMQ, and all draw from one buffer, so no message
 * waits behind a busy handler while another is free. The inbox's lock guards all that belongs to
 * it.
 */
final class QueueConsumer extends ReconnectingConsumer {

  private final String queue;
  private final TopologyDeclarer declarer;
  private final ReconnectingConnection connectionThread;
  private final FatalError fatal;
  private final @Nullable TemporaryQueue temporary;
  private final Settlements settlements;
  private final CrashIsolation isolation;
  private final Deque<ConsumerChannel.FetchedMessage> buffer = new ArrayDeque<>();
  private final Members members = new Members();
  private final Set<RabbitDelivery> handedOut = new LinkedHashSet<>();

  /** Lapsed, and with a handler that has not ended. It is read without the lock. */
  private final Set<RabbitDelivery> stuck = ConcurrentHashMap.newKeySet();

  private boolean dispatching;
  private boolean stopped;

  /** Whether fetched messages wait for room in the heap, which only the link's thread gives. */
  private boolean backlogged;

  /** The consumer on RabbitMQ of each member. Only the link's thread touches it. */
  private final Map<Member, String> consumers = new HashMap<>();

  QueueConsumer(
      String queue,
      @Nullable TemporaryQueue temporary,
      TopologyDeclarer declarer,
      Republisher republisher,
      ReconnectingConnection connectionThread,
      CrashIsolation.Slot slot,
      FatalError fatal) {
    super("queue " + Text.quote(queue));
    this.queue = queue;
    this.temporary = temporary;
    this.declarer = declarer;
    this.connectionThread = connectionThread;
    this.fatal = fatal;
    this.settlements = new Settlements(queue, declarer, temporary != null, republisher);
    this.isolation = new CrashIsolation(queue, slot, republisher, settlements);
  }

  String queue() {
    return queue;
  }

  boolean isStuck() {
    return !stuck.isEmpty();
  }

  Totals totals() {
    return declarer.totals(queue);
  }

  Duration lease() {
    return declarer.policy(queue).lease();
  }

  synchronized Subscription subscribe(int prefetch, Consumer<Delivery> receiver) {
    Member member = members.add(prefetch, receiver);
    connectionThread.wake();
    return new Subscription() {
      @Override
      public void request(long count) {
        grant(member, count);
      }

      @Override
      public void close() {
        leave(member);
      }
    };
  }

  private synchronized void grant(Member member, long count) {
    member.grant(count);
    dispatch();
    if (backlogged || isolation.isIsolating()) {
      connectionThread.wake();
    }
  }

  private synchronized void leave(Member member) {
    members.remove(member);
    stuck.removeIf(delivery -> delivery.member().equals(member));
    releaseIf(delivery -> delivery.member().equals(member));
    connectionThread.wake();
  }

  synchronized boolean isStopped() {
    return stopped;
  }

  synchronized void stop() {
    stopped = true;
    releaseIf(delivery -> !delivery.isClaimed());
  }

  /** Gives back what handlers still hold. */
  synchronized void close() {
    stopped = true;
    releaseIf(delivery -> true);
  }

  private void releaseIf(Predicate<RabbitDelivery> chosen) {
    List<RabbitDelivery> released = new ArrayList<>(handedOut.stream().filter(chosen).toList());
    Collections.reverse(released);
    boolean outer = dispatching;
    dispatching = true; // All are back in their order before any goes out again.
    released.forEach(delivery -> end(delivery, Outcome.RELEASE));
    dispatching = outer;
    dispatch();
  }

  synchronized boolean holds(RabbitDelivery delivery) {
    return handedOut.contains(delivery);
  }

  boolean hasExpired(RabbitDelivery delivery) {
    return settlements.hasExpired(delivery.fetched().message());
  }

  /** An error in here would leave the message unsettled, and taking up prefetch, for good. */
  synchronized boolean end(RabbitDelivery delivery, Outcome outcome) {
    try {
      return settle(delivery, outcome);
    } catch (Error e) {
      fatal.record(e);
      throw e;
    }
  }

  private boolean settle(RabbitDelivery delivery, Outcome outcome) {
    if (!handedOut.remove(delivery)) {
      stuck.remove(delivery);
      return false;
    }
    delivery.member().settled();
    ConsumerChannel.FetchedMessage fetched = delivery.fetched();
    if (!(outcome instanceof Outcome.Release)) {
      settlements.end(fetched, outcome);
    } else if (isolation.isOnTrial(fetched) && fetched.ackHandle().isValid()) {
      isolation.admit(fetched);
    } else {
      buffer.addFirst(fetched);
    }
    dispatch();
    return true;
  }

  /** Ends the attempts whose lease has run out. */
  void tick(long nowNanos) {
    List<RabbitDelivery> lapsed;
    synchronized (this) {
      lapsed = handedOut.stream().filter(delivery -> delivery.hasLapsed(nowNanos)).toList();
      lapsed.forEach(delivery -> end(delivery, new Outcome.Retry("The lease lapsed", null)));
      stuck.addAll(lapsed);
    }
    lapsed.forEach(RabbitDelivery::reportLapse);
  }

  private synchronized void receive(ConsumerChannel.FetchedMessage fetched) {
    if (settlements.divertIfUnfit(fetched)) {
      return;
    }
    if (temporary == null && !stopped && CrashIsolation.isSuspect(fetched)) {
      isolation.admit(fetched);
    } else {
      buffer.add(fetched);
      dispatch();
    }
  }

  private void dispatch() {
    if (dispatching || isolation.isIsolating()) {
      return;
    }
    dispatching = true;
    try {
      Member member;
      while (!buffer.isEmpty() && !stopped && (member = members.nextWithRoom()) != null) {
        handOut(buffer.remove(), member);
      }
    } catch (Error e) {
      fatal.record(e);
      throw e;
    } finally {
      dispatching = false;
    }
  }

  private void handOut(ConsumerChannel.FetchedMessage fetched, Member member) {
    if (!fetched.ackHandle().isValid() || settlements.divertIfNotDue(fetched)) {
      return;
    }
    RabbitDelivery delivery = new RabbitDelivery(this, member, fetched);
    handedOut.add(delivery);
    member.give(delivery);
  }

  @Override
  synchronized boolean isWanted() {
    return !members.isEmpty() || temporary != null;
  }

  @Override
  void open(Connection connection, ConsumerChannel opened) throws IOException {

    if (temporary != null) {
      temporary.declare(connection, opened.amqp());
    } else {
      declarer.restoreQueue(connection, queue);
      declarer.declareSuspects(connection, queue);
      lookForSuspects(opened);
    }
  }

  @Override
  synchronized void channelClosed() {
    consumers.clear();
    buffer.clear();
  }

  @Override
  void work(ConsumerChannel channel) throws IOException {
    List<Member> wanted;
    boolean check;
    synchronized (this) {
      wanted = members.list();
      check = temporary == null && !stopped && isolation.shouldLook(System.nanoTime());
    }
    matchConsumers(channel, wanted);
    if (check) {
      lookForSuspects(channel);
    }
    if (isSuspectDue()) {
      trySuspect(channel.get(isolation.queue()));
      connectionThread.wake();
    }
    boolean anyWait = channel.hasBacklog();
    boolean idle;
    synchronized (this) {
      backlogged = anyWait;
      dispatch();
      idle = anyWait && !stopped && buffer.isEmpty() && members.anyHasRoom();
    }
    if (anyWait) {
      channel.admitBacklog(idle);
    }
  }

  private void matchConsumers(ConsumerChannel channel, List<Member> wanted) throws IOException {
    for (Member member : wanted) {
      if (!consumers.containsKey(member)) {
        consumers.put(
            member, channel.consume(declarer.serverName(queue), member.prefetch, this::receive));
      }
    }
    // The last consumer of a durable queue goes with the tap, after the last ack.
    if (consumers.size() > wanted.size() && isWanted()) {
      for (Member member : List.copyOf(consumers.keySet())) {
        if (!wanted.contains(member)) {
          channel.cancel(requireNonNull(consumers.remove(member)));
        }
      }
    }
  }

  private void lookForSuspects(ConsumerChannel channel) throws IOException {
    boolean any = channel.amqp().queueDeclarePassive(isolation.queue()).getMessageCount() > 0;
    synchronized (this) {
      isolation.found(any);
    }
  }

  private synchronized boolean isSuspectDue() {
    return !stopped
        && isolation.isNextDue(!handedOut.isEmpty(), System.nanoTime())
        && members.anyHasRoom();
  }

  private synchronized void trySuspect(ConsumerChannel.@Nullable FetchedMessage suspect) {
    if (suspect == null) {
      isolation.found(false);
    } else if (!settlements.divertIfUnfit(suspect) && isolation.tryNow(suspect)) {
      Member member = stopped ? null : members.nextWithRoom();
      if (member == null) {
        isolation.admit(suspect);
      } else {
        handOut(suspect, member);
      }
    }
  }
}
