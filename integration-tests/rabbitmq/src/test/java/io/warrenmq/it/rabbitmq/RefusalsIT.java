package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import io.warrenmq.Feature;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageState;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefusalsIT extends BackendFixture {
  private static final String LACKING = "is not available with quarkus.warren.backend=rabbitmq";

  @Test
  void whatRabbitMqCannotDoIsRefusedByName() {
    var backend = open();
    Abilities abilities = backend.abilities();
    Destination destination = Destination.queue(queue);

    Map.of(
            "withKey", send(backend, "", OutgoingMetadata.builder().withKey("k").build()),
            "withGroup", send(backend, "", OutgoingMetadata.builder().withGroup("g").build()),
            "cancel", refusalOf(() -> abilities.keys("cancel")),
            "reschedule", refusalOf(() -> abilities.keys("reschedule")),
            "Browsing", refusalOf(abilities::browsing),
            "DELAYED", backend.administration().purge(destination, MessageState.DELAYED),
            "moveTo", refusalOf(abilities::moves),
            "pause", refusalOf(() -> abilities.pausing(true)),
            "backup", refusalOf(abilities::backups))
        .forEach((name, call) -> assertFails(call).hasMessageContainingAll(name, LACKING));

    assertThat(Stream.of(Feature.values()).filter(backend::supports))
        .containsExactly(Feature.EXTEND_LEASE);
    assertThat(stats(backend, queue).ready()).isZero();
  }

  private static CompletableFuture<Void> refusalOf(Runnable asking) {
    return CompletableFuture.runAsync(asking, Runnable::run);
  }

  @Test
  void aSendThatRabbitMqWouldMisreadOrChokeOnFails() {
    var backend = open();

    assertFails(send(backend, "", OutgoingMetadata.builder().withHeader("CC", "boss").build()))
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContaining("'CC'");
    assertFails(
            send(
                backend,
                "",
                OutgoingMetadata.builder().withHeader("big", new byte[70_000]).build()))
        .isInstanceOf(MessageTooLargeException.class);
    assertFails(send(backend, "x".repeat((1 << 20) + 1)))
        .isInstanceOf(MessageTooLargeException.class);
    assertFails(publish(backend, "", OutgoingMetadata.builder()))
        .isInstanceOf(UnknownExchangeException.class);
    assertFails(
            send(backend.sender(Destination.queue("warren.relay"), WhenFull.FAIL), "", delay(0)))
        .isInstanceOf(InvalidValueException.class);
    assertFails(backend.administration().stats(Destination.queue("nowhere")))
        .isInstanceOf(UnknownQueueException.class);
    get(send(backend, "still works"));
  }

  @Test
  void aWrongPasswordOrVirtualHostOrAddressStopsTheStartWithTheFixAndNoPassword()
      throws IOException {
    String node = "@127.0.0.1:" + cluster.port();
    assertStartFails(
        "amqp://guest:s3cret" + node,
        MAX_WAIT,
        "ACCESS_REFUSED",
        "Correct the user or the password");
    assertStartFails("amqp://guest:guest" + node + "/shop", MAX_WAIT, "'shop'", "add_vhost");
    try (var silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      assertStartFails(
          "amqp://guest:s3cret@" + address,
          Duration.ofMillis(300),
          address,
          "Check that RabbitMQ runs");
    }
  }

  private void assertStartFails(String uri, Duration timeout, String... words) {
    assertThatThrownBy(() -> open(settings(List.of(uri), timeout), queues()))
        .isInstanceOf(WarrenException.class)
        .hasMessageContainingAll(words)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aQueueThatExistsWithOtherArgumentsStopsTheStartWithTheFix() throws Exception {
    try (Connection other = cluster.connect()) {
      other.createChannel().queueDeclare(queue, true, false, false, null);
    }

    assertThatThrownBy(this::open)
        .cause()
        .hasMessageContainingAll(queue, "inequivalent arg", "empty it and delete it");
  }

  @Test
  void aSendToAQueueThatRabbitMqWillNotShowFailsAloneAndWithTheCause() throws Exception {
    var backend = open();
    String locked = queue + "-locked";
    try (Connection other = cluster.connect()) {
      other.createChannel().queueDeclare(locked, false, true, true, null);

      var refused = send(backend.sender(Destination.queue(locked), WhenFull.WAIT), "", delay(0));
      var next = send(backend, "next");

      assertFails(refused).hasMessageContainingAll(locked, "RESOURCE_LOCKED");
      get(next);
    }
  }

  @Test
  void thePermissionsInTheManualSufficeAndAQueueBeyondThemFailsAlone() {
    String own = "^(warren\\..*|amq\\.default|%s.*)$".formatted(queue);
    cluster.ctl("add_user shop s3cret");
    cluster.ctl("set_permissions shop %s %s %s".formatted(own, own, own));
    var uris = List.of("amqp://shop:s3cret@127.0.0.1:" + cluster.port());
    var backend = open(settings(uris, MAX_WAIT), queues(queue));

    assertFails(send(backend.sender(Destination.queue("theirs"), WhenFull.WAIT), "", delay(0)))
        .hasMessageContainingAll("theirs", "ACCESS_REFUSED");

    get(send(backend, "own", delay(50)));
    new Reader(backend, queue).next(new Outcome.DeadLetter(DeathReason.REJECTED, "no"));
    assertThat(new Reader(backend, queue + ".dead").ack()).isEqualTo("own");
  }
}
