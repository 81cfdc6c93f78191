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
  private final TopologyDeclarer catalog;
  private final ReconnectingConnection link;
  private final FatalError fatal;
  private final @Nullable TemporaryQueue temporary;
  private final Settlements attempts;
  private final CrashIsolation suspects;
  private final Deque<ConsumerChannel.Arrival> buffer = new ArrayDeque<>();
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
      TopologyDeclarer catalog,
      Republisher router,
      ReconnectingConnection link,
      CrashIsolation.Dock dock,
      FatalError fatal) {
    super("queue " + Text.quote(queue));
    this.queue = queue;
    this.temporary = temporary;
    this.catalog = catalog;
    this.link = link;
    this.fatal = fatal;
    this.attempts = new Settlements(queue, catalog, temporary != null, router);
    this.suspects = new CrashIsolation(queue, dock, router, attempts);
  }

  String queue() {
    return queue;
  }

  boolean isStuck() {
    return !stuck.isEmpty();
  }

  Totals totals() {
    return catalog.totals(queue);
  }

  Duration lease() {
    return catalog.policy(queue).lease();
  }

  synchronized Subscription subscribe(int prefetch, Consumer<Delivery> receiver) {
    Member member = members.add(prefetch, receiver);
    link.wake();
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
    if (backlogged || suspects.needSolitude()) {
      link.wake();
    }
  }

  private synchronized void leave(Member member) {
    members.remove(member);
    stuck.removeIf(delivery -> delivery.member().equals(member));
    releaseIf(delivery -> delivery.member().equals(member));
    link.wake();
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
    return attempts.hasExpired(delivery.arrival().parcel());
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
    ConsumerChannel.Arrival arrival = delivery.arrival();
    if (!(outcome instanceof Outcome.Release)) {
      attempts.end(arrival, outcome);
    } else if (suspects.isOnTrial(arrival) && arrival.receipt().isValid()) {
      suspects.admit(arrival);
    } else {
      buffer.addFirst(arrival);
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

  private synchronized void arrive(ConsumerChannel.Arrival arrival) {
    if (attempts.divertIfUnfit(arrival)) {
      return;
    }
    if (temporary == null && !stopped && CrashIsolation.isSuspect(arrival)) {
      suspects.admit(arrival);
    } else {
      buffer.add(arrival);
      dispatch();
    }
  }

  private void dispatch() {
    if (dispatching || suspects.needSolitude()) {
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

  private void handOut(ConsumerChannel.Arrival arrival, Member member) {
    if (!arrival.receipt().isValid() || attempts.divertIfNotDue(arrival)) {
      return;
    }
    RabbitDelivery delivery = new RabbitDelivery(this, member, arrival);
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
      temporary.declare(connection, opened.channel());
    } else {
      catalog.restoreQueue(connection, queue);
      catalog.declareSuspects(connection, queue);
      lookForSuspects(opened);
    }
  }

  @Override
  synchronized void tapClosed() {
    consumers.clear();
    buffer.clear();
  }

  @Override
  void work(ConsumerChannel tap) throws IOException {
    List<Member> wanted;
    boolean look;
    synchronized (this) {
      wanted = members.list();
      look = temporary == null && !stopped && suspects.shouldLook(System.nanoTime());
    }
    matchConsumers(tap, wanted);
    if (look) {
      lookForSuspects(tap);
    }
    if (isSuspectDue()) {
      trySuspect(tap.get(suspects.queue()));
      link.wake();
    }
    boolean anyWait = tap.hasBacklog();
    boolean idle;
    synchronized (this) {
      backlogged = anyWait;
      dispatch();
      idle = anyWait && !stopped && buffer.isEmpty() && members.anyHasRoom();
    }
    if (anyWait) {
      tap.admitBacklog(idle);
    }
  }

  private void matchConsumers(ConsumerChannel tap, List<Member> wanted) throws IOException {
    for (Member member : wanted) {
      if (!consumers.containsKey(member)) {
        consumers.put(
            member, tap.consume(catalog.serverName(queue), member.prefetch, this::arrive));
      }
    }
    // The last consumer of a durable queue goes with the tap, after the last ack.
    if (consumers.size() > wanted.size() && isWanted()) {
      for (Member member : List.copyOf(consumers.keySet())) {
        if (!wanted.contains(member)) {
          tap.cancel(requireNonNull(consumers.remove(member)));
        }
      }
    }
  }

  private void lookForSuspects(ConsumerChannel tap) throws IOException {
    boolean any = tap.channel().queueDeclarePassive(suspects.queue()).getMessageCount() > 0;
    synchronized (this) {
      suspects.found(any);
    }
  }

  private synchronized boolean isSuspectDue() {
    return !stopped
        && suspects.isNextDue(!handedOut.isEmpty(), System.nanoTime())
        && members.anyHasRoom();
  }

  private synchronized void trySuspect(ConsumerChannel.@Nullable Arrival suspect) {
    if (suspect == null) {
      suspects.found(false);
    } else if (!attempts.divertIfUnfit(suspect) && suspects.tryNow(suspect)) {
      Member member = stopped ? null : members.nextWithRoom();
      if (member == null) {
        suspects.admit(suspect);
      } else {
        handOut(suspect, member);
      }
    }
  }
}
