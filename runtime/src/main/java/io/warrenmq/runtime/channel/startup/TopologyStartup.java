package io.warrenmq.runtime.channel.startup;

import static java.util.stream.Collectors.joining;

import io.warrenmq.InvalidValueException;
import io.warrenmq.QueueStats;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.IncomingSpec;
import io.warrenmq.runtime.channel.plan.OutgoingSpec;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.config.Spelling;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.support.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;

/** Makes a plan's queues, exchanges and bindings, and logs where each channel goes. */
public final class TopologyStartup {
  private static final Logger LOG = Logger.getLogger("io.warrenmq.channels");
  private static final int MAX_UNREAD_QUEUES_NAMED = 20;

  private final Backend backend;
  private final ChannelPlan plan;
  private final Map<String, QueueStats> stored = new TreeMap<>();

  public TopologyStartup(Backend backend, ChannelPlan plan) {
    this.backend = backend;
    this.plan = plan;
  }

  public void make(
      Topology topology,
      OwnedChannels owned,
      DiscoveredEndpoints discovered,
      StoredData storedData) {
    refuseDowngrades(topology, owned, discovered);
    // New bindings first, so that a crash in between leaves no queue without one.
    await(backend.declare(topology));
    List<Binding> removed = await(backend.prune(topology));
    storedData.forward();
    for (IncomingSpec incomingSpec : plan.incoming().values()) {
      if (incomingSpec.temporary() && incomingSpec.enabled()) {
        for (String queue : incomingSpec.queues()) {
          await(backend.declareTemporary(queue, incomingSpec.bindings(queue)));
        }
      }
    }
    await(backend.administration().queues()).forEach(stats -> stored.put(stats.name(), stats));
    plan.channels()
        .forEach(channel -> LOG.infof("Channel %s %s", Text.quote(channel), describe(channel)));
    plan.inMemory()
        .forEach(channel -> LOG.infof("Channel %s stays in memory", Text.quote(channel)));
    for (Binding binding : removed) {
      LOG.infof(
          "Removed the binding of %s to %s%s, which the application no longer declares",
          Destination.queue(binding.queue()),
          Destination.exchange(binding.exchange()),
          binding.key().isEmpty() ? "" : " by " + Text.quote(binding.key()));
    }
    reportUnread(topology);
    reportSentOnly();
  }

  /** Adding a connector or removing a method must not quietly end a channel's durability. */
  private void refuseDowngrades(
      Topology topology, OwnedChannels owned, DiscoveredEndpoints discovered) {
    ConfigErrors errors = ConfigErrors.ofChannels();
    for (String channel : plan.inMemory()) {
      for (String queue : discovered.queuesIfDurable(channel)) {
        if (!topology.queues().contains(queue) && !owned.isListed(channel) && exists(queue)) {
          errors.add(
              ("Channel '%s' has the stored queue '%s', but would now run in memory. Set"
                      + " %s=warren to keep it durable, or list it in %s")
                  .formatted(
                      channel,
                      queue,
                      Direction.INCOMING.key(channel, "connector"),
                      OwnedChannels.LIST));
        }
      }
    }
    errors.throwIfAny();
  }

  /** Asked by name, since RabbitMQ cannot list its queues. */
  private boolean exists(String queue) {
    try {
      await(backend.administration().stats(Destination.queue(queue)));
      return true;
    } catch (UnknownQueueException | InvalidValueException noSuchQueue) {
      return false;
    }
  }

  private String describe(String channel) {
    List<String> parts = new ArrayList<>();
    OutgoingSpec outgoingSpec = plan.outgoing().get(channel);
    if (outgoingSpec != null) {
      parts.add(
          outgoingSpec.enabled()
              ? "sends to " + describe(outgoingSpec.destination())
              : "sends nothing (disabled)");
    }
    IncomingSpec incomingSpec = plan.incoming().get(channel);
    if (incomingSpec != null) {
      parts.add(
          incomingSpec.enabled() ? "reads " + describe(incomingSpec) : "reads nothing (disabled)");
    }
    if (outgoingSpec != null
        && incomingSpec != null
        && outgoingSpec.enabled()
        && incomingSpec.enabled()
        && outgoingSpec.destination().equals(Destination.queue(incomingSpec.queue()))) {
      return "goes through " + describe(incomingSpec);
    }
    return String.join(" and ", parts);
  }

  private String describe(IncomingSpec incomingSpec) {
    String queues =
        incomingSpec.queues().isEmpty()
            ? "a temporary queue for each subscriber"
            : incomingSpec.queues().stream()
                .map(Destination::queue)
                .map(this::describe)
                .collect(joining(", "));
    return incomingSpec.patterns().isEmpty()
        ? queues
        : queues + ", bound to " + Destination.exchange(incomingSpec.patterns().get(0).exchange());
  }

  private String describe(Destination destination) {
    if (!destination.isQueue()) {
      return String.valueOf(plan.exchanges().get(destination.name())).toLowerCase(Locale.ROOT)
          + " "
          + destination;
    }
    QueueStats stats = stored.get(destination.name());
    return stats == null
        ? destination.toString()
        : destination + " (" + waiting(stats) + " waiting)";
  }

  /** A back end gives -1 for what it cannot count. */
  private static long waiting(QueueStats stats) {
    return Math.max(0, stats.ready()) + Math.max(0, stats.delayed());
  }

  private void reportUnread(Topology topology) {
    Set<String> used = new HashSet<>(topology.queues());
    plan.incoming().values().forEach(incomingSpec -> used.addAll(incomingSpec.queues()));
    List<QueueStats> unread =
        stored.values().stream()
            .filter(it -> waiting(it) > 0 && !used.contains(it.name()))
            .filter(it -> !it.name().endsWith(QueuePolicy.DEAD_SUFFIX))
            .toList();
    for (QueueStats queue : unread.stream().limit(MAX_UNREAD_QUEUES_NAMED).toList()) {
      LOG.warnf(
          "Queue %s is kept with %d waiting, but no channel of this application uses it",
          Text.quote(queue.name()), waiting(queue));
    }
    if (unread.size() > MAX_UNREAD_QUEUES_NAMED) {
      LOG.warnf("So are %d more queues", unread.size() - MAX_UNREAD_QUEUES_NAMED);
    }
  }

  /** Only warnings, since another program may read a queue that this one only sends to. */
  private void reportSentOnly() {
    List<String> read =
        plan.incoming().values().stream().flatMap(it -> it.queues().stream()).toList();
    Set<String> sentOnly = new TreeSet<>();
    for (var entry : plan.outgoing().entrySet()) {
      Destination to = entry.getValue().destination();
      if (to.isQueue() && !read.contains(to.name())) {
        sentOnly.add(to.name());
        Optional<String> meant = Spelling.meant(to.name(), read);
        if (meant.isPresent() && entry.getValue().enabled()) {
          LOG.warnf(
              "Channel %s sends to %s, which nothing in this application reads; did you mean %s?",
              Text.quote(entry.getKey()), to, Text.quote(meant.get()));
        }
      }
    }
    for (String queue : sentOnly) {
      QueueStats stats = stored.get(queue);
      if (stats != null && waiting(stats) > 0 && stats.consumers() <= 0) {
        LOG.warnf(
            "Queue %s has %d waiting, but no channel of this application reads it. They stay until"
                + " a handler or another program takes them",
            Text.quote(queue), waiting(stats));
      }
    }
  }

  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
