package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.Feature;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a send stores, and when it is refused. */
abstract class SendingContract extends ContractTopic {
  SendingContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aMessageArrivesWithItsIdAndMetadata() {
    var backend = open();
    var metadata =
        OutgoingMetadata.builder()
            .withRoutingKey("größe")
            .withCorrelationId("c")
            .withPriority(3)
            .withTtl(Duration.ofHours(1))
            .withHeader("at", Instant.parse("2030-01-01T00:00:00.5Z"))
            .build();

    MessageId id = get(send(backend, "one", metadata));

    Delivery delivery = new Reader(backend, queue).next();
    assertThat(delivery.id()).isEqualTo(id);
    assertThat(delivery.attempt()).isEqualTo(1);
    assertThat(delivery.envelope().metadata().getHeaders()).isEqualTo(metadata.getHeaders());
    assertThat(delivery.envelope().routingKey()).isEqualTo("größe");
    assertThat(delivery.envelope().contentType()).isEqualTo("text/plain");
    assertThat(delivery.envelope().metadata().getTtl()).contains(Duration.ofHours(1));
    assertThat(delivery.envelope().metadata().getCorrelationId()).contains("c");
  }

  @Test
  void aSendMakesAQueueThatIsMissing() {
    var backend = open(queues());

    get(send(backend, "first"));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("first");
  }

  @Test
  void aSendCopiesItsBodyBeforeItReturns() {
    var backend = open();
    Sender sender = backend.sender(destination, WhenFull.FAIL);
    Sender overwriting =
        (envelope, confirm) -> {
          sender.send(envelope, confirm);
          envelope.body()[0] = 'X';
        };

    get(send(overwriting, "intact", Envelope.NO_METADATA));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("intact");
  }

  @Test
  void anEmptyAndALargeBodyArriveWholeAndOneOverTheLimitIsRefused() {
    var backend = open();
    String large = "x".repeat(BackendContract.MAX_MESSAGE_BYTES - 1024);

    assertFails(send(backend, "x".repeat(BackendContract.MAX_MESSAGE_BYTES + 1)))
        .isInstanceOf(MessageTooLargeException.class);
    sendAll(backend, "", large);

    assertThat(new Reader(backend, queue).ack(2).equals(List.of("", large)))
        .as("the two bodies")
        .isTrue();
  }

  @Test
  void aSendToAnUnknownExchangeFailsAloneAmongItsNeighbours() {
    var backend = open();

    var before = send(backend, "before");
    var refused = publish(backend, "refused", OutgoingMetadata.builder());
    var after = send(backend, "after");

    assertFails(refused)
        .isInstanceOf(UnknownExchangeException.class)
        .hasMessageContaining(exchange);
    assertThat(get(before)).isNotEqualTo(get(after));
    assertThat(new Reader(backend, queue).ack(2)).containsExactly("before", "after");
  }

  @Test
  void aKeyOrAGroupIsAcceptedExactlyIfTheBackEndSupportsIt() {
    var backend = open();

    Map.of(
            Feature.KEYS,
            OutgoingMetadata.builder().withKey("k"),
            Feature.GROUPS,
            OutgoingMetadata.builder().withGroup("g"))
        .forEach(
            (feature, metadata) -> {
              boolean accepted =
                  get(send(backend, "", metadata.build()).handle((id, refusal) -> refusal == null));
              assertThat(accepted).as("%s", feature).isEqualTo(backend.supports(feature));
            });
  }

  @Test
  void aFullQueueRefusesASendAndKeepsAPatientOneWaiting() {
    policies.put(queue, policy(MAX_WAIT, null, null, 2));
    var backend = open();
    await()
        .until(
            () ->
                send(backend, "filler").handle((id, e) -> e instanceof QueueFullException).join());
    long fillers = stats(backend, queue).ready();

    var patient =
        send(
            backend.sender(Destination.queue(queue), WhenFull.WAIT),
            "patient",
            Envelope.NO_METADATA);
    await().during(Duration.ofMillis(300)).until(() -> !patient.isDone());

    assertThat(new Reader(backend, queue).ack((int) fillers + 1)).endsWith("patient");
    get(patient);
  }

  @Test
  void sendsThatWaitForRoomKeepTheirOrder() {
    policies.put(queue, policy(AN_HOUR, null, null, 2));
    var backend = open();
    Sender sender = backend.sender(destination, WhenFull.WAIT);
    List<String> bodies = IntStream.range(0, 12).mapToObj(Integer::toString).toList();
    var sends = bodies.stream().map(body -> send(sender, body, Envelope.NO_METADATA)).toList();
    get(sends.get(0));

    assertThat(new Reader(backend, queue, 1).ack(12)).isEqualTo(bodies);
    sends.forEach(BackendDriver::get);
  }
}
