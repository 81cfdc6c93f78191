package io.warrenmq.runtime.listener.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.broker.AdjustableTime;
import io.warrenmq.runtime.broker.Broker;
import io.warrenmq.runtime.broker.BrokerSettings;
import io.warrenmq.runtime.broker.Gateway.RemoteDelivery;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeliveriesTest {
  private static final Destination QUEUE = Destination.queue("jobs");

  private final Deliveries deliveries = new Deliveries();

  @Test
  void everyEndOfADeliveryLeavesNothingBehind(@TempDir Path directory) {
    try (Broker broker = Broker.open(directory, BrokerSettings.defaults(), new AdjustableTime())) {
      assertThat(deliveries.settle("jobs", take(broker), Outcome.ACK)).isTrue();
      assertThat(deliveries.isEmpty()).isTrue();

      take(broker);
      broker.testClock().advance(Duration.ofHours(1));
      assertThat(deliveries.isEmpty()).isTrue();

      take(broker);
      broker.administration().purge(QUEUE, MessageState.IN_FLIGHT).join();
      broker.testClock().advance(Duration.ofHours(1));
      assertThat(deliveries.isEmpty()).isTrue();

      take(broker);
      broker.gateway().deleteQueue("jobs", false, false).join();
      broker.testClock().advance(Duration.ofHours(1));
      assertThat(deliveries.isEmpty()).isTrue();
    }
  }

  private MessageId take(Broker broker) {
    Confirm unheard =
        new Confirm() {
          @Override
          public void stored(MessageId id) {}

          @Override
          public void refused(WarrenException reason) {}
        };
    broker
        .sender(QUEUE, WhenFull.FAIL)
        .send(new Envelope(new byte[1], null, "", Envelope.NO_METADATA), unheard);
    RemoteDelivery delivery = broker.gateway().poll("jobs", 1).join().deliveries().get(0);
    assertThat(deliveries.claim(delivery)).isTrue();
    assertThat(deliveries.isEmpty()).isFalse();
    return delivery.id();
  }
}
