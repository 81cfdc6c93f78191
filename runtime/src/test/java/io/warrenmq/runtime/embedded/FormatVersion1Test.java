package io.warrenmq.runtime.embedded;

import static io.warrenmq.runtime.embedded.FormatSample.DAY;
import static io.warrenmq.runtime.embedded.FormatSample.OPAQUE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.embedded.journal.Frames;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.support.Micros;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a copy of the committed store of format version 1, which {@link FormatSample} once wrote.
 * Those files never change: if this fails, users' stores would fail too.
 */
class FormatVersion1Test {
  private static final Path COMMITTED = Path.of("src/test/resources/format-1");
  private static final Instant SENT = Micros.toInstant(ManualTime.START);
  private static final Instant SETTLED = SENT.plusSeconds(1);

  @RegisterExtension final BrokerLog log = new BrokerLog();
  @TempDir Path directory;

  private SteppedBroker stepped;

  static Map<String, byte[]> committedSegments() throws IOException {
    Map<String, byte[]> segments = new TreeMap<>();
    try (Stream<Path> files = Files.list(COMMITTED)) {
      for (Path file : files.toList()) {
        segments.put(file.getFileName().toString(), Files.readAllBytes(file));
      }
    }
    return segments;
  }

  @Test
  void theCommittedStoreOpensWithAllItsContent() throws IOException {
    check(committedSegments());
  }

  @Test
  void aStoreThatIsWrittenTodayHasTheSameContent() throws IOException {
    check(new FormatSample().write());
  }

  @Test
  void theCommittedStoreHasEveryRecordTypeAndMark() throws IOException {
    Set<Class<?>> types = new HashSet<>();
    Frames frames = Frames.of(committedSegments());
    for (byte[] record : frames.records()) {
      ByteBuffer payload = ByteBuffer.wrap(record);
      types.add(Body.isBody(payload) ? Body.class : Change.read(payload).getClass());
    }
    assertThat(types).contains(Body.class).contains(Change.class.getPermittedSubclasses());
    assertThat(frames.markKinds()).containsExactlyInAnyOrder(1, 2, 3, 4);
  }

  private void check(Map<String, byte[]> segments) throws IOException {
    for (Map.Entry<String, byte[]> segment : segments.entrySet()) {
      Files.write(directory.resolve(segment.getKey()), segment.getValue());
    }
    try (FileDisk disk = FileDisk.lock(directory)) {
      ManualTime time = new ManualTime();
      time.wall = Micros.of(SETTLED);
      stepped =
          new SteppedBroker(
              disk, JournalSizes.DEFAULT, FormatSample.SETTINGS, time, new SplittableRandom(1));
      stepped.rest();
      assertThat(stepped.broker.status().damageReports()).isZero();
      checkDefinitions();
      checkCounts();
      checkHistories();
      checkWhatClientsStored();
      checkAMessageWithEveryField();
    }
  }

  private void checkDefinitions() {
    ListenerApi listenerApi = stepped.broker.listenerApi();
    FormatSample.CLIENT_QUEUES.forEach(
        (name, options) ->
            assertThat(stepped.await(listenerApi.queue(name)).options())
                .usingRecursiveComparison()
                .isEqualTo(options));
    Workload.EXCHANGES.forEach(
        (name, type) ->
            assertThat(stepped.await(listenerApi.exchange(name)))
                .isEqualTo(new ListenerApi.ExchangeInfo(type, null)));
    assertThat(stepped.await(listenerApi.exchange("client-exchange")).options())
        .usingRecursiveComparison()
        .isEqualTo(FormatSample.CLIENT_EXCHANGE);
    Map<StoredBinding, Boolean> declared =
        new HashMap<>(Map.of(FormatSample.CLIENT_BINDING, false));
    FormatSample.BINDINGS.forEach(binding -> declared.put(StoredBinding.toQueue(binding), true));
    assertThat(
            stepped.engine.registry.bindings.stored().stream()
                .collect(
                    Collectors.toMap(
                        Change.BindingDefined::binding, Change.BindingDefined::declared)))
        .isEqualTo(declared);
    assertThat(stepped.await(stepped.admin.stats(Destination.exchange("TOPIC"))).paused()).isTrue();
  }

  private void checkCounts() {
    assertThat(stepped.await(stepped.admin.queues()))
        .map(
            QueueStats::name,
            QueueStats::ready,
            QueueStats::delayed,
            QueueStats::dead,
            QueueStats::paused)
        .containsExactly(
            tuple("DIRECT.dead", 1L, 0L, 0L, false),
            tuple("client", 1L, 0L, 0L, false),
            tuple("client-plain", 0L, 0L, 1L, false),
            tuple("client-plain.dead", 1L, 0L, 0L, false),
            tuple("client-refusing", 0L, 0L, 0L, false),
            tuple("left", 1L, 0L, 0L, false),
            tuple("orders", 0L, 1L, 0L, false),
            tuple("rerouted", 1L, 0L, 0L, false),
            tuple("rerouting", 0L, 0L, 0L, false),
            tuple("right", 1L, 0L, 0L, true),
            tuple("suspects", 0L, 1L, 0L, false),
            tuple("work", 0L, 1L, 7L, false),
            tuple("work.dead", 7L, 0L, 0L, false));
    assertThat(stepped.bodies("left", MessageState.READY)).containsExactly("broadcast");
    assertThat(stepped.bodies("right", MessageState.READY)).containsExactly("broadcast");
    assertThat(stepped.browse(Destination.exchange("FANOUT"), MessageState.DELAYED))
        .map(Client::text, MessageView::dueAt)
        .containsExactly(tuple("held", SENT.plus(DAY)));
    assertThat(stepped.browse(Destination.exchange("DIRECT"), MessageState.DEAD))
        .map(Client::text, MessageView::reason)
        .containsExactly(tuple("astray", Optional.of("unroutable")));
  }

  private void checkHistories() {
    assertThat(stepped.browse(Destination.queue("work"), MessageState.DEAD))
        .allSatisfy(
            dead -> {
              assertThat(dead.reason()).contains(Client.text(dead));
              assertThat(dead.lastFailure()).contains("died of " + Client.text(dead));
              assertThat(dead.diedAt()).contains(SETTLED);
              assertThat(dead.attempts()).isOne();
            })
        .map(Client::text)
        .containsExactly(
            "max-attempts",
            "rejected",
            "unreadable",
            "expired",
            "unroutable",
            "crashed",
            "max-length");
    assertThat(stepped.browse(Destination.queue("client-plain"), MessageState.DEAD))
        .map(Client::text, MessageView::reason)
        .containsExactly(tuple("doomed", Optional.of("rejected")));

    Map<String, Copy> copies =
        StoreInspection.of(
                stepped,
                body ->
                    new Copy.Message(new String(body.envelope().body(), UTF_8), body.envelope()))
            .copies()
            .stream()
            .collect(
                Collectors.toMap(
                    copy -> copy.message.name(), copy -> copy, (first, second) -> first));
    assertThat(copies.get("retried"))
        .extracting(
            c -> c.attempts,
            c -> c.failure,
            c -> c.holdsGroup,
            c -> c.due,
            c -> c.ttlStart,
            c -> c.ttl)
        .containsExactly(
            1,
            "not yet",
            true,
            Micros.of(SETTLED.plus(DAY)),
            Micros.of(SETTLED),
            Micros.of(DAY.multipliedBy(5)));
    assertThat(copies.get("on trial"))
        .extracting(c -> c.attempts, c -> c.crashes)
        .containsExactly(1, 2);
    assertThat(copies.get("broadcast").immediate).isTrue();

    History.Route before = new History.Route("", "");
    assertThat(poll("rerouted").history())
        .isEqualTo(
            new History(
                "no",
                new History.Route("DIRECT", "eu"),
                List.of(
                    new History.Death(
                        "rerouting",
                        DeathReason.REJECTED,
                        before,
                        Micros.of(SETTLED),
                        1,
                        1,
                        true))));
  }

  private RemoteDelivery poll(String queue) {
    return stepped.await(stepped.broker.listenerApi().poll(queue, 1)).deliveries().get(0);
  }

  private void checkWhatClientsStored() {
    assertThat(stepped.engine.registry.queue("client").bytes()).isEqualTo("published".length());
    assertThat(poll("client").contents().amqpProperties())
        .usingRecursiveComparison()
        .isEqualTo(new AmqpProperties(OPAQUE, 150, DAY.multipliedBy(2)));
    assertThat(poll("left").contents().exchange()).isEqualTo("FANOUT");
  }

  private void checkAMessageWithEveryField() {
    MessageId id =
        stepped.send(
            "orders",
            "kept out",
            OutgoingMetadata.builder().withKey("clé", OnDuplicate.KEEP).build());
    stepped.advance(DAY);
    Delivery delivery = poll("orders");
    Envelope envelope = delivery.envelope();
    OutgoingMetadata metadata = envelope.metadata();
    assertThat(delivery.id()).isEqualTo(id);
    assertThat(id.sentAt()).isEqualTo(SENT);
    assertThat(delivery.dueAt()).isEqualTo(SENT.plus(DAY));
    assertThat(Client.text(delivery)).isEqualTo("everything");
    assertThat(envelope.contentType()).isEqualTo("text/plain");
    assertThat(envelope.routingKey()).isEqualTo("eu.order");
    assertThat(metadata.getKey()).contains("clé");
    assertThat(metadata.getGroup()).contains("ann");
    assertThat(metadata.getCorrelationId()).contains("c-1");
    assertThat(metadata.getPriority()).isEqualTo(7);
    assertThat(metadata.getTtl()).contains(DAY.multipliedBy(3));
    assertThat(metadata.getHeaders()).containsExactlyInAnyOrderEntriesOf(FormatSample.HEADERS);
  }
}
