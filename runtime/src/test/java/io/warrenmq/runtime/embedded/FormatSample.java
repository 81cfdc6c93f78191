package io.warrenmq.runtime.embedded;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions.Bounds;
import io.warrenmq.runtime.embedded.records.QueueOptions.DeadLetters;
import io.warrenmq.runtime.embedded.records.QueueOptions.Handling;
import io.warrenmq.runtime.embedded.records.QueueOptions.Lifetime;
import io.warrenmq.runtime.embedded.records.QueueOptions.Overflow;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.embedded.send.RemotePublisher;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Writes a small store with every record type, mark, field and code of the format in it. */
final class FormatSample {
  static final BrokerSettings SETTINGS = Setup.settings(FormatSample::policy);
  static final Duration DAY = Duration.ofDays(1);
  static final byte[] OPAQUE = {0, 1, -1};

  static final Map<String, Object> HEADERS =
      Map.ofEntries(
          Map.entry("text", "zażółć"),
          Map.entry("flag", true),
          Map.entry("byte", (byte) -1),
          Map.entry("short", (short) -2),
          Map.entry("int", -3),
          Map.entry("long", Long.MIN_VALUE),
          Map.entry("float", 1.5f),
          Map.entry("double", -2.25),
          Map.entry("decimal", new BigDecimal("-19.990")),
          Map.entry("time", Instant.parse("2001-02-03T04:05:06.000000007Z")),
          Map.entry("uuid", new UUID(1, -1)),
          Map.entry("bytes", OPAQUE),
          Map.entry("list", List.of(1, "two")),
          Map.entry("map", Map.of("inner", List.of())));

  static final Map<String, QueueOptions> CLIENT_QUEUES =
      Map.of(
          "client",
          new QueueOptions(
              new Lifetime(true, true, DAY.multipliedBy(30)),
              new Handling(DAY, 7, 200, true),
              new Bounds(DAY.multipliedBy(9), 100, 5000, Overflow.DROP_FIRST),
              new DeadLetters("DIRECT", "eu"),
              OPAQUE),
          "client-refusing",
          new QueueOptions(
              Lifetime.DURABLE,
              new Handling(DAY, 1, 0, false),
              new Bounds(null, 1, QueuePolicy.UNLIMITED, Overflow.REFUSE_AND_DEAD_LETTER),
              new DeadLetters("", null),
              OPAQUE),
          "client-plain",
          new QueueOptions(
              Lifetime.DURABLE,
              new Handling(DAY, 1, 0, false),
              Bounds.NONE,
              null,
              OPAQUE,
              QueueOptions.Kept.ALL));

  static final ExchangeOptions CLIENT_EXCHANGE = new ExchangeOptions(true, true, "FANOUT", OPAQUE);
  static final StoredBinding CLIENT_BINDING =
      new StoredBinding(Binding.of("client-exchange", "TOPIC", "eu"), Destination.Kind.EXCHANGE);
  static final AmqpProperties AMQP_PROPERTIES =
      new AmqpProperties(OPAQUE, 150, DAY.multipliedBy(2));
  static final Set<Binding> BINDINGS =
      Set.of(
          Binding.of("FANOUT", "left", ""),
          Binding.of("FANOUT", "right", ""),
          Binding.of("DIRECT", "rerouted", "eu"),
          Binding.of("TOPIC", "left", "eu.#"),
          new Binding("HEADERS", "right", "", Map.of("int", "-3", "flag", "false"), true));

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped;

  private static QueuePolicy policy(String queue) {
    QueuePolicy usual = Setup.attempts(3);
    return queue.equals("rerouting")
        ? new QueuePolicy(
            usual.retry(),
            usual.lease(),
            Destination.exchange("DIRECT"),
            "eu",
            null,
            QueuePolicy.UNLIMITED,
            null)
        : usual;
  }

  /** The segments by name. The last process was killed, since only that leaves entries taken. */
  Map<String, byte[]> write() {
    start(SETTINGS);
    define();
    send();
    settle();
    stepped.send("orders", "damaged");
    stepped.send("suspects", "on trial");
    stepped.broker.close();

    disk.damage("damaged");
    start(Setup.SALVAGE);
    stepped.consume("suspects", 1);
    start(SETTINGS);
    stepped.consume("suspects", 1);
    leaveOneDeadLettering();
    return disk.list().stream()
        .filter(name -> name.endsWith(".log"))
        .collect(Collectors.toMap(name -> name, disk::content));
  }

  private void start(BrokerSettings settings) {
    stepped = SteppedBroker.open(disk, settings, time);
  }

  private void define() {
    ListenerApi listenerApi = stepped.broker.listenerApi();
    stepped.await(
        stepped.broker.declare(new Topology(Set.of("orders"), Workload.EXCHANGES, BINDINGS)));
    stepped.await(
        stepped.broker.declareTemporary(
            "temporary", List.of(Binding.of("FANOUT", "temporary", ""))));
    CLIENT_QUEUES.forEach(
        (name, options) -> stepped.await(listenerApi.declareQueue(name, options)));
    stepped.await(
        listenerApi.declareExchange("client-exchange", ExchangeType.DIRECT, CLIENT_EXCHANGE));
    stepped.await(listenerApi.bind(CLIENT_BINDING));
    stepped.await(stepped.admin.setPaused(Destination.queue("right"), true));
    stepped.await(stepped.admin.setPaused(Destination.exchange("TOPIC"), true));
    stepped.send("deleted", "deleted with its queue");
    stepped.await(stepped.admin.delete("deleted"));
  }

  private void send() {
    OutgoingMetadata.Builder everything =
        OutgoingMetadata.builder()
            .withDelay(DAY)
            .withTtl(DAY.multipliedBy(3))
            .withPriority(7)
            .withKey("clé", OnDuplicate.REPLACE)
            .withGroup("ann")
            .withRoutingKey("eu.order")
            .withContentType("text/plain")
            .withCorrelationId("c-1");
    HEADERS.forEach(everything::withHeader);
    stepped.send("orders", "replaced", OutgoingMetadata.builder().withKey("clé").build());
    stepped.send("orders", "everything", everything.build());
    stepped.await(
        Client.send(
            stepped.broker, Destination.exchange("FANOUT"), "broadcast", Envelope.NO_METADATA));
    stepped.await(
        Client.send(
            stepped.broker, Destination.exchange("FANOUT"), "held", OutgoingMetadata.ofDelay(DAY)));
    RemotePublisher publisher = stepped.broker.listenerApi().publisher(WhenFull.FAIL, null);
    stepped.await(
        Client.confirmed(
            confirm ->
                publisher.publish(
                    Destination.queue("client"),
                    Client.envelope("published", Envelope.NO_METADATA),
                    AMQP_PROPERTIES,
                    confirm)));
    OutgoingMetadata astray =
        OutgoingMetadata.builder().withDelay(Duration.ofSeconds(1)).withRoutingKey("us").build();
    StoredBinding brief = StoredBinding.toQueue(Binding.of("DIRECT", "left", "us"));
    stepped.await(stepped.broker.listenerApi().bind(brief));
    stepped.await(Client.send(stepped.broker, Destination.exchange("DIRECT"), "astray", astray));
    stepped.await(stepped.broker.listenerApi().unbind(brief));
    stepped.advance(Duration.ofSeconds(1));
  }

  private void settle() {
    Deque<Delivery> work = stepped.consume("work", 1);
    BiConsumer<String, Outcome> handle =
        (body, outcome) -> {
          stepped.send(
              "work",
              body,
              OutgoingMetadata.builder().withTtl(DAY.multipliedBy(5)).withGroup(body).build());
          stepped.runUntil(() -> !work.isEmpty());
          work.removeFirst().settle(outcome);
        };
    handle.accept("acked", Outcome.ACK);
    handle.accept("retried", new Outcome.Retry("not yet", DAY));
    for (DeathReason reason : DeathReason.values()) {
      handle.accept(reason.label(), new Outcome.DeadLetter(reason, "died of " + reason.label()));
    }
    stepped.send("rerouting", "rerouted");
    stepped
        .consume("rerouting", 1)
        .getFirst()
        .settle(new Outcome.DeadLetter(DeathReason.REJECTED, "no"));
  }

  /** Stops after the death reason is written, and before the dead letter is. */
  private void leaveOneDeadLettering() {
    stepped.send("client-plain", "doomed");
    Delivery delivery =
        stepped.await(stepped.broker.listenerApi().poll("client-plain", 1)).deliveries().get(0);
    delivery.settle(new Outcome.DeadLetter(DeathReason.REJECTED, ""));
    stepped.engine.loop.mailbox.peek().run();
    stepped.engine.journal.syncNow();
  }
}
