package io.warrenmq.runtime.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Text;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one queue that this instance has fetched, and the subscriptions that take them.
 * Each subscription adds its prefetch on RabbitMQ, and all draw from one buffer, so no message
 * waits behind a busy handler while another is free. The inbox's lock guards all that belongs to
 * it.
 */
final class Inbox extends Feed {
  private static final Logger LOG = Logger.getLogger(Inbox.class);

  private final String queue;
  private final Catalog catalog;
  private final Link link;
  private final @Nullable TemporaryQueue temporary;
  private final Attempts attempts;
  private final Suspects suspects;
  private final Deque<Tap.Arrival> buffer = new ArrayDeque<>();
  private final List<Member> members = new ArrayList<>();
  private final Set<RabbitDelivery> handedOut = new LinkedHashSet<>();
  private int nextMember;
  private boolean dispatching;
  private boolean stopped;

  /** The consumer on RabbitMQ of each member. Only the link's thread touches it. */
  private final Map<Member, String> consumers = new HashMap<>();

  Inbox(
      String queue,
      @Nullable TemporaryQueue temporary,
      Catalog catalog,
      Router router,
      Link link,
      Suspects.Dock dock) {
    super("queue " + Text.quote(queue));
    this.queue = queue;
    this.temporary = temporary;
    this.catalog = catalog;
    this.link = link;
    this.attempts = new Attempts(queue, catalog.policy(queue), temporary != null, router);
    this.suspects = new Suspects(queue, dock, router, attempts);
  }

  /** One subscription. */
  final class Member implements Subscription {
    private final int prefetch;
    private final Consumer<Delivery> receiver;
    private long credit;
    private int held;

    private Member(int prefetch, Consumer<Delivery> receiver) {
      this.prefetch = prefetch;
      this.receiver = receiver;
    }

    private boolean hasRoom() {
      return credit > 0 && held < prefetch;
    }

    @Override
    public void request(long count) {
      synchronized (Inbox.this) {
        credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
        dispatch();
        if (suspects.needSolitude()) {
          link.wake();
        }
      }
    }

    @Override
    public void close() {
      synchronized (Inbox.this) {
        members.remove(this);
        releaseIf(delivery -> delivery.member().equals(this));
      }
      link.wake();
    }
  }

  String queue() {
    return queue;
  }

  Duration lease() {
    return catalog.policy(queue).lease();
  }

  synchronized Subscription subscribe(int prefetch, Consumer<Delivery> receiver) {
    Member member = new Member(prefetch, receiver);
    members.add(member);
    link.wake();
    return member;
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

  synchronized boolean end(RabbitDelivery delivery, Outcome outcome) {
    if (!handedOut.remove(delivery)) {
      return false;
    }
    delivery.member().held--;
    Tap.Arrival arrival = delivery.arrival();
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
    }
    lapsed.forEach(RabbitDelivery::reportLapse);
  }

  private synchronized void arrive(Tap.Arrival arrival) {
    if (WireFormat.isUnreadable(arrival.properties())) {
      LOG.warnf(
          "A message of the queue %s is dead-lettered: its headers cannot be parsed",
          Text.quote(queue));
      arrival.receipt().reject();
    } else if (temporary == null && !stopped && Suspects.isSuspect(arrival)) {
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
      while (!buffer.isEmpty() && !stopped && (member = nextWithRoom()) != null) {
        handOut(buffer.remove(), member);
      }
    } finally {
      dispatching = false;
    }
  }

  private void handOut(Tap.Arrival arrival, Member member) {
    if (!arrival.receipt().isValid() || attempts.divertIfNotDue(arrival)) {
      return;
    }
    member.held++;
    if (member.credit != Long.MAX_VALUE) {
      member.credit--;
    }
    RabbitDelivery delivery = new RabbitDelivery(this, member, arrival);
    handedOut.add(delivery);
    member.receiver.accept(delivery);
  }

  private @Nullable Member nextWithRoom() {
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get((nextMember + i) % members.size());
      if (member.hasRoom()) {
        nextMember = (nextMember + i + 1) % members.size();
        return member;
      }
    }
    return null;
  }

  @Override
  synchronized boolean isWanted() {
    return !members.isEmpty() || temporary != null;
  }

  @Override
  void open(Connection connection, Tap opened) throws IOException {
    consumers.clear();
    synchronized (this) {
      buffer.clear();
    }
    if (temporary != null) {
      temporary.declare(connection, opened.channel());
    } else {
      catalog.restoreQueue(connection, queue);
      catalog.declareSuspects(connection, queue);
      lookForSuspects(opened);
    }
  }

  @Override
  void work(Tap tap) throws IOException {
    List<Member> wanted;
    boolean look;
    synchronized (this) {
      wanted = List.copyOf(members);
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
    synchronized (this) {
      dispatch();
    }
  }

  private void matchConsumers(Tap tap, List<Member> wanted) throws IOException {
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

  private void lookForSuspects(Tap tap) throws IOException {
    boolean any = tap.channel().queueDeclarePassive(suspects.queue()).getMessageCount() > 0;
    synchronized (this) {
      suspects.found(any);
    }
  }

  private synchronized boolean isSuspectDue() {
    return !stopped
        && suspects.isNextDue(!handedOut.isEmpty(), System.nanoTime())
        && members.stream().anyMatch(Member::hasRoom);
  }

  private synchronized void trySuspect(Tap.@Nullable Arrival suspect) {
    if (suspect == null) {
      suspects.found(false);
    } else if (suspects.tryNow(suspect)) {
      Member member = stopped ? null : nextWithRoom();
      if (member == null) {
        suspects.admit(suspect);
      } else {
        handOut(suspect, member);
      }
    }
  }
}
