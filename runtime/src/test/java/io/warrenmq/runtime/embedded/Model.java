package io.warrenmq.runtime.embedded;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.UnroutableException;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.backend.routing.NaiveMatcher;
import io.warrenmq.runtime.embedded.Copy.Message;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A reference model of what the manual promises, over one list. It throws what the broker must
 * throw.
 */
final class Model {
  static final Comparator<Copy> BY_DUE =
      Comparator.<Copy>comparingLong(copy -> copy.due)
          .thenComparingLong(copy -> copy.number == 0 ? Long.MAX_VALUE : copy.number);
  static final Comparator<Copy> BY_TURN =
      Comparator.<Copy>comparingInt(copy -> -copy.priority).thenComparing(BY_DUE);

  /** An open transaction. */
  static final class Work {
    final List<Map.Entry<Destination, Runnable>> atCommit = new ArrayList<>();
    final Map<List<Object>, Integer> cancelledAt = new HashMap<>();

    final Set<List<Object>> sentSinceCancel = new HashSet<>();
    final List<Map.Entry<Destination, String>> keys = new ArrayList<>();
  }

  /** A handler at work, which goes on after its lease has lapsed. */
  static final class Attempt {
    Copy copy;
    Destination at;
    String group;
    long leaseEnd;
    boolean lapsed;
  }

  final ModelStore store = new ModelStore();
  final ModelStandbys standbys = new ModelStandbys(store);
  final List<Attempt> attempts = new ArrayList<>();
  final List<Work> open = new ArrayList<>();
  final Set<Destination> consumed = new HashSet<>();
  final Set<String> declared = new HashSet<>();
  final ManualTime time;

  private final Function<String, QueuePolicy> policies;
  private final Map<String, ExchangeType> exchanges;

  Model(
      ManualTime time,
      Function<String, QueuePolicy> policies,
      Map<String, ExchangeType> exchanges) {
    this.time = time;
    this.policies = policies;
    this.exchanges = exchanges;
  }

  QueuePolicy policy(Destination at) {
    return at.isQueue() ? policies.apply(at.name()) : QueuePolicy.DEFAULT;
  }

  Destination deadQueue(Destination of) {
    return Destination.queue(policy(of).deadLetterQueue(of.name()));
  }

  void require(Destination at) {
    if (!store.definitions.containsKey(at)) {
      throw new UnknownQueueException(at.name());
    }
  }

  void declare(Topology topology) {
    declared.addAll(topology.queues());
    topology.queues().forEach(name -> store.ensure(Destination.queue(name)));
    topology.exchanges().keySet().forEach(name -> store.ensure(Destination.exchange(name)));
    topology.bindings().forEach(store::ensure);
  }

  Set<Binding> prune(Topology topology) {
    Set<Binding> stale =
        bindings().filter(b -> !topology.bindings().contains(b)).collect(Collectors.toSet());
    store.undefine(stale::contains);
    return stale;
  }

  private Stream<Binding> bindings() {
    return store.definitions.keySet().stream()
        .filter(Binding.class::isInstance)
        .map(Binding.class::cast);
  }

  List<Destination> route(Destination exchange, String key, Message message) {
    ExchangeType type = exchanges.get(exchange.name());
    return bindings()
        .filter(binding -> binding.exchange().equals(exchange.name()))
        .filter(
            binding -> NaiveMatcher.matches(type, binding, key, message.metadata().getHeaders()))
        .map(binding -> Destination.queue(binding.queue()))
        .distinct()
        .toList();
  }

  boolean isUnroutable(Destination exchange, List<Destination> targets) {
    return targets.isEmpty() && exchanges.get(exchange.name()) != ExchangeType.FANOUT;
  }

  /** Returns the messages whose id the send may answer with; none if it reached no queue. */
  List<Message> send(Destination to, Message message, Work work) {
    OutgoingMetadata metadata = message.metadata();
    long delay = Micros.of(metadata.getDelay().orElse(Duration.ZERO));
    long due =
        Math.max(time.wall, metadata.getDeliveryTime().map(Micros::of).orElse(time.wall + delay));
    String routingKey = message.envelope().routingKey();
    store.ensure(to);
    List<Destination> targets = List.of(to);
    if (!to.isQueue()) {
      List<Destination> routed = route(to, routingKey, message);
      if (isUnroutable(to, routed)) {
        throw new UnroutableException(routingKey);
      }
      targets = due > time.wall || store.definitions.get(to) ? targets : routed;
    }
    String key = metadata.getKey().orElse("");
    OnDuplicate rule = metadata.getOnDuplicate();
    List<Copy> duplicates = rule == OnDuplicate.FAIL ? List.of() : waiting(to, key);
    int cancelledAt = work == null ? -1 : work.cancelledAt.getOrDefault(List.of(to, key), -1);
    List<Copy> uncommitted = standbys.uncommitted(to, key);
    ModelStandbys.Standby earlier = standbys.committed(to, key);
    boolean isStandby;
    if (cancelledAt >= 0 && !work.sentSinceCancel.contains(List.of(to, key))) {
      isStandby = false;
    } else if (rule == OnDuplicate.FAIL) {
      isStandby = uncommitted.stream().anyMatch(copy -> copy.arrivalStep > cancelledAt);
      boolean covered =
          work == null ? earlier != null : work.sentSinceCancel.contains(List.of(to, key));
      if (waiting(to, key).stream().anyMatch(copy -> copy.arrivalStep > cancelledAt)
          || (isStandby && covered)) {
        throw new DuplicateKeyException(key);
      }
    } else {
      isStandby =
          rule == OnDuplicate.KEEP
              && work == null
              && uncommitted.stream().anyMatch(copy -> copy.exclusive);
    }
    if (rule == OnDuplicate.KEEP && work == null && !duplicates.isEmpty()) {
      return duplicates.stream().map(copy -> copy.message).toList();
    }
    if (rule == OnDuplicate.KEEP && isStandby && earlier != null) {
      return List.of(earlier.message);
    }
    for (Destination target : targets) {
      int replaced = target.equals(to) && (isStandby || !duplicates.isEmpty()) ? 1 : 0;
      if (store.in(target, copy -> !copy.inFlight).size() - replaced
          >= policy(target).maxLength()) {
        throw new QueueFullException(target.name());
      }
    }
    List<Copy> copies = targets.stream().map(at -> arrival(message, routingKey, at, due)).toList();
    List<Copy> replaced =
        rule == OnDuplicate.REPLACE && work == null ? replaceable(to, key) : List.of();
    store.replace(replaced.isEmpty() ? null : replaced.get(0), copies);
    replaced.stream().skip(1).forEach(store::remove);
    if (work != null) {
      work.sentSinceCancel.add(List.of(to, key));
      work.keys.add(Map.entry(to, key));
    }
    if (isStandby) {
      keepAsStandby(to, key, message, copies, work);
    } else if (work != null) {
      boolean exclusive = rule == OnDuplicate.FAIL && cancelledAt < 0;
      for (Copy copy : copies) {
        copy.uncommittedIn = work;
        copy.exclusive = exclusive && copy.at.equals(to);
      }
      work.atCommit.add(Map.entry(to, () -> release(to, message, exclusive, copies)));
    } else if (rule == OnDuplicate.REPLACE) {
      supersede(to, key);
    } else {
      standbys.review(to, key);
    }
    if (isStandby && rule == OnDuplicate.FAIL) {
      throw new DuplicateKeyException(key);
    }
    return copies.isEmpty() ? List.of() : List.of(message);
  }

  private void keepAsStandby(
      Destination to, String key, Message message, List<Copy> copies, Work work) {
    ModelStandbys.Standby standby = standbys.add(to, key, message, copies, work);
    if (work != null) {
      work.atCommit.add(
          Map.entry(
              to,
              () -> {
                if (standbys.all.contains(standby)) {
                  standbys.commit(standby);
                }
              }));
    }
  }

  private List<Copy> replaceable(Destination at, String key) {
    return store.in(at, copy -> copy.hasKey(key) && copy.uncommittedIn == null && !copy.cancelled);
  }

  private void supersede(Destination scope, String key) {
    standbys.uncommitted(scope, key).stream().filter(copy -> copy.exclusive).forEach(store::remove);
    standbys.dropAll(scope, key);
  }

  Copy arrival(Message message, String routingKey, Destination at, long due) {
    Copy copy = new Copy();
    copy.message = message;
    copy.routingKey = routingKey;
    copy.at = at;
    copy.due = due;
    copy.ttlStart = due;
    copy.immediate = due <= time.wall;
    copy.priority = at.isQueue() ? message.metadata().getPriority() : 0;
    copy.ttl = at.isQueue() ? message.metadata().getTtl().map(Micros::of).orElse(0L) : 0;
    copy.arrivalStep = store.step;
    copy.placingStep = store.step;
    return copy;
  }

  private List<Copy> waiting(Destination at, String key) {
    return store.in(
        at, copy -> copy.hasKey(key) && copy.isWaiting() && copy.pendingDeathReason == null);
  }

  private boolean has(Destination at, String key, boolean inFlight) {
    return !store
        .in(at, copy -> copy.hasKey(key) && copy.inFlight == inFlight && !copy.standby)
        .isEmpty();
  }

  KeyOutcome cancel(Destination at, String key, Work work) {
    require(at);
    ModelStandbys.Standby standby = standbys.committed(at, key);
    boolean waits =
        work == null ? standby != null || !waiting(at, key).isEmpty() : has(at, key, false);
    KeyOutcome outcome =
        has(at, key, true) ? KeyOutcome.IN_FLIGHT : waits ? KeyOutcome.DONE : KeyOutcome.NOT_FOUND;
    if (work == null) {
      store.in(at, copy -> copy.hasKey(key) && copy.uncommittedIn == null).forEach(store::remove);
      if (standby != null) {
        standbys.drop(standby);
      }
    } else {
      work.sentSinceCancel.remove(List.of(at, key));
      work.cancelledAt.put(List.of(at, key), store.step);
      work.atCommit.add(Map.entry(at, () -> cancel(at, key, null)));
    }
    return outcome;
  }

  KeyOutcome reschedule(Destination at, String key, long time, Work work) {
    require(at);
    long due = Math.max(time, this.time.wall);
    ModelStandbys.Standby standby = standbys.committed(at, key);
    boolean waits =
        work == null ? standby != null || !waiting(at, key).isEmpty() : has(at, key, false);
    if (work == null) {
      List<Copy> moved = new ArrayList<>(waiting(at, key));
      if (standby != null) {
        moved.addAll(store.in(at, standby.copies::contains));
      }
      for (Copy copy : moved) {
        postpone(copy, due - this.time.wall);
        copy.ttlStart = due;
        store.update(copy);
      }
    } else {
      work.atCommit.add(Map.entry(at, () -> reschedule(at, key, due, null)));
    }
    return waits
        ? KeyOutcome.DONE
        : has(at, key, true) ? KeyOutcome.IN_FLIGHT : KeyOutcome.NOT_FOUND;
  }

  private void release(Destination scope, Message message, boolean exclusive, List<Copy> copies) {
    String key = message.metadata().getKey().orElse("");
    OnDuplicate rule = message.metadata().getOnDuplicate();
    if (rule == OnDuplicate.KEEP && !waiting(scope, key).isEmpty()) {
      copies.forEach(store::remove);
    } else if (rule == OnDuplicate.KEEP
        && standbys.uncommitted(scope, key).stream().anyMatch(copy -> copy.exclusive)) {
      standbys.add(scope, key, message, copies, null);
      return;
    } else if (rule == OnDuplicate.REPLACE) {
      replaceable(scope, key).forEach(store::remove);
    }
    copies.forEach(copy -> copy.uncommittedIn = null);
    if (rule != OnDuplicate.KEEP && !exclusive) {
      supersede(scope, key);
    }
  }

  void end(Work work, boolean commit) {
    open.remove(work);
    List<Copy> own = store.select(copy -> copy.uncommittedIn == work);
    if (commit) {
      work.atCommit.forEach(change -> change.getValue().run());
    } else {
      own.forEach(store::remove);
      standbys.all.removeIf(standby -> standby.work == work);
    }
    work.keys.forEach(sent -> standbys.review(sent.getKey(), sent.getValue()));
    own.forEach(copy -> standbys.review(copy.at, copy.message.metadata().getKey().orElse("")));
  }

  /** What consumers of the queue may have now, in order. */
  List<Copy> deliverable(Destination at) {
    List<Copy> copies = store.in(at, c -> c.isWaiting() && c.isDue(time.wall) && leadsItsGroup(c));
    copies.sort(BY_TURN);
    return store.definitions.get(at) ? List.of() : copies;
  }

  private boolean leadsItsGroup(Copy copy) {
    String group = copy.group();
    if (group == null) {
      return true;
    }
    List<Copy> backlog =
        store.in(
            copy.at,
            c -> group.equals(c.group()) && c.isWaiting() && (c.holdsGroup || c.isDue(time.wall)));
    backlog.sort(
        Comparator.<Copy>comparingLong(c -> c.holdsGroup ? 0 : c.due)
            .thenComparingLong(c -> c.number));
    return backlog.get(0) == copy
        && attempts.stream().noneMatch(a -> a.at.equals(copy.at) && group.equals(a.group));
  }

  Attempt claim(Copy copy) {
    Attempt attempt = new Attempt();
    attempt.copy = copy;
    attempt.at = copy.at;
    attempt.group = copy.group();
    attempt.leaseEnd = time.steady + Micros.of(policy(copy.at).lease());
    attempts.add(attempt);
    copy.inFlight = true;
    return attempt;
  }

  boolean extendLease(Attempt attempt, Duration duration) {
    attempt.leaseEnd = Math.max(attempt.leaseEnd, time.steady + Micros.of(duration));
    return !attempt.lapsed;
  }

  boolean settle(Attempt attempt, Outcome outcome) {
    attempts.remove(attempt);
    if (!attempt.lapsed) {
      conclude(attempt.copy, outcome);
    }
    return !attempt.lapsed;
  }

  void conclude(Copy copy, Outcome outcome) {
    copy.inFlight = false;
    if (copy.cancelled || outcome instanceof Outcome.Ack) {
      store.remove(copy);
      return;
    }
    copy.holdsGroup = true;
    if (outcome instanceof Outcome.Requeue requeue) {
      postpone(copy, Micros.of(requeue.delay()));
    } else if (outcome instanceof Outcome.Retry retry) {
      copy.failure = retry.failure();
      spendAttempt(copy, retry.delay(), DeathReason.MAX_ATTEMPTS);
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      copy.failure = dead.failure();
      spendAttempt(copy, null, dead.reason());
      copy.pendingDeathReason = dead.reason();
    }
    store.update(copy);
  }

  /** The policies here have no jitter, and double each wait. */
  void spendAttempt(Copy copy, Duration delay, DeathReason ifLast) {
    RetryPolicy retry = policy(copy.at).retry();
    if (++copy.attempts >= retry.maxAttempts()) {
      copy.pendingDeathReason = ifLast;
    } else {
      long backoff =
          Math.min(Micros.of(retry.max()), Micros.of(retry.initial()) << (copy.attempts - 1));
      postpone(copy, delay == null ? backoff : Micros.of(delay));
    }
  }

  private void postpone(Copy copy, long delay) {
    copy.due = time.wall + delay;
    copy.immediate = delay == 0;
    copy.placingStep = store.step;
  }

  void unsubscribe(Destination at) {
    consumed.remove(at);
    attempts.stream()
        .filter(a -> a.at.equals(at))
        .toList()
        .forEach(a -> settle(a, Outcome.RELEASE));
  }

  /** Forgets all that lives in memory only. */
  void restart(StoreInspection found) {
    store.adopt(found);
    attempts.clear();
    open.clear();
    standbys.all.clear();
    consumed.clear();
    declared.clear();
  }
}
