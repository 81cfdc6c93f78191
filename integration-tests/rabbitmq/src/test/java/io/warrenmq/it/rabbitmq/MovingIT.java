package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the embedded broker to RabbitMQ. */
class MovingIT extends BackendFixture {
  private static final String FORWARD = ".rabbitmq.forward-stored=true";

  @TempDir Path directory;

  private Instance onRabbitMq(String forward) {
    return Instance.on(cluster.uris(), queue, ".directory=" + directory, forward);
  }

  @Test
  void pendingTimersMoveOverAndTheStartIsRefusedUntilThen() throws IOException {
    try (var embedded = new Instance(queue, ".directory=" + directory).ready()) {
      embedded.tell("send timer 20 8000");
      await().until(() -> embedded.events("sent").size() == 20);
      embedded.stop();
    }
    try (var refused = onRabbitMq(".rabbitmq.forward-stored=false")) {
      assertThat(refused.failedStart()).contains(directory.toString(), "forward-stored=true");
    }

    try (var moved = onRabbitMq(FORWARD).ready()) {
      assertThat(moved.log()).contains("Forwarded 20 stored messages");
      moved.stop();
      try (var later = onRabbitMq(".rabbitmq.forward-stored=false").ready()) {
        await().until(() -> moved.handled().size() + later.handled().size() == 20);
        assertThat(later.events("early")).isEmpty();
        assertThat(moved.events("early")).isEmpty();
      }
    }
  }

  @Test
  void aKillOnTheWayLosesNoMessageOfAnyKind() throws Exception {
    String backlog = queue + "-backlog";
    String failing = queue + "-failing";
    String heard = queue + "-heard";
    Topology fanout = bound(ExchangeType.FANOUT, Binding.of(exchange, heard, ""));
    Set<MessageId> ids;
    MessageId dead;
    try (EmbeddedBackend store = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      get(store.declare(fanout));
      Sender sender = store.sender(Destination.queue(backlog), WhenFull.FAIL);
      var sends =
          Stream.generate(() -> send(sender, "", Envelope.NO_METADATA)).limit(10_000).toList();
      ids = sends.stream().map(BackendFixture::get).collect(Collectors.toCollection(HashSet::new));
      get(
          publish(
              store,
              "held",
              OutgoingMetadata.builder().withDelay(Duration.ofSeconds(5)).withKey("k")));
      Sender toFailing = store.sender(Destination.queue(failing), WhenFull.FAIL);
      dead = get(send(toFailing, "dead", Envelope.NO_METADATA));
      get(send(toFailing, "retried", Envelope.NO_METADATA));
      var reader = new Reader(store, failing);
      reader.next(new Outcome.DeadLetter(DeathReason.REJECTED, "no"));
      reader.next(new Outcome.Retry("once", Duration.ofSeconds(5)));
    }
    var backend =
        open(new Topology(Set.of(backlog, failing, heard), fanout.exchanges(), fanout.bindings()));

    try (var killed = onRabbitMq(FORWARD)) {
      await().pollInterval(Duration.ofMillis(2)).until(() -> stats(backend, backlog).ready() > 500);
      killed.kill();
      assertThat(killed.log()).doesNotContain("Forwarded");
    }
    onRabbitMq(FORWARD).ready().close();

    var reader = new Reader(backend, backlog);
    while (!ids.isEmpty()) {
      ids.remove(reader.next(Outcome.ACK).id());
    }
    var retries = new Reader(backend, failing);
    Delivery retried = retries.next(Outcome.ACK);
    assertThat(retried.attempt()).isEqualTo(2);
    assertThat(retried.lastFailure()).contains("once");
    assertThat(get(backend.administration().redrive(Destination.queue(failing), dead.toString())))
        .isEqualTo(1);
    assertThat(new Reader(backend, heard).ack()).isEqualTo("held");
  }

  @Test
  void aDirectoryWithNothingToForwardIsReported() {
    try (var instance = onRabbitMq(FORWARD).ready()) {
      assertThat(instance.log()).contains("forward-stored is set, but", "has no store");
    }
  }
}
