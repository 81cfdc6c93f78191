package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.DelayTooLongException;
import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** When a delayed message arrives. */
abstract class DelaysContract extends ContractTopic {
  DelaysContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void delaysAreNeverEarlyAndAShortOneOvertakesLongOnes() {
    var backend = open();
    Map<String, Instant> arrivals = new ConcurrentHashMap<>();
    backend
        .subscribe(queue, 256, d -> arrivals.put(body(d), Instant.now()))
        .request(Long.MAX_VALUE);
    get(send(backend, "ten years", OutgoingMetadata.ofDelay(Limits.MAX_DELAY)));
    get(send(backend, "an hour", delay(3_600_000)));

    Map<String, Instant> due = new HashMap<>();
    for (long millis : new long[] {1550, 1, 49, 50, 51, 350, 777, 1600, -5}) {
      Instant at = Instant.now().plusMillis(millis);
      due.put("" + millis, at);
      get(send(backend, "" + millis, OutgoingMetadata.builder().withDeliveryTime(at).build()));
    }

    await().until(() -> arrivals.size() >= due.size());
    assertThat(arrivals.keySet()).isEqualTo(due.keySet());
    due.forEach((name, at) -> assertThat(arrivals.get(name)).isAfterOrEqualTo(at));
    assertFails(send(backend, "", OutgoingMetadata.ofDelay(Limits.MAX_DELAY.plusDays(1))))
        .isInstanceOf(DelayTooLongException.class);
  }

  @Test
  void aDelayedSendToAnExchangeArrivesWhenDueWithItsRoutingKey() {
    var backend = open(bound(ExchangeType.DIRECT, Binding.of(exchange, queue, "a")));
    Instant due = Instant.now().plusMillis(300);

    get(
        publish(
            backend,
            "routed",
            OutgoingMetadata.builder().withDeliveryTime(due).withRoutingKey("a")));

    assertThat(new Reader(backend, queue).next(Outcome.ACK).envelope().routingKey()).isEqualTo("a");
    assertThat(Instant.now()).isAfterOrEqualTo(due);
  }

  @Test
  void aPriorityHoldsUpNoEarlierDelayAndIsKept() {
    var backend = open();
    var reader = new Reader(backend, queue);
    Instant due = Instant.now().plusMillis(1_600);
    get(send(backend, "earlier", OutgoingMetadata.builder().withDeliveryTime(due).build()));
    await().until(() -> Instant.now().isAfter(due.minusMillis(800)));

    get(
        send(
            backend,
            "urgent",
            OutgoingMetadata.builder()
                .withDelay(Duration.ofMillis(1_600))
                .withPriority(9)
                .build()));

    assertThat(reader.ack()).isEqualTo("earlier");
    assertThat(reader.next(Outcome.ACK).envelope().metadata().getPriority()).isEqualTo(9);
  }

  @Test
  void aDelayOutlastsAStopAndKeepsItsDueTime() {
    var backend = open();
    Instant due = Instant.now().plusMillis(800);
    MessageId id =
        get(send(backend, "later", OutgoingMetadata.builder().withDeliveryTime(due).build()));
    backend.close();

    Delivery delivery = new Reader(open(), queue).next();

    assertThat(Instant.now()).isAfterOrEqualTo(due);
    assertThat(delivery.id()).isEqualTo(id);
    assertThat(delivery.dueAt()).isBetween(due, due.plusMillis(1));
  }
}
