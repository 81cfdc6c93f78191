package io.warrenmq.runtime.listener.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.AdjustableTime;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnsettledDeliveriesTest {
  private static final Destination QUEUE = Destination.queue("jobs");

  private final UnsettledDeliveries deliveries = new UnsettledDeliveries();

  @Test
  void everyEndOfADeliveryLeavesNothingBehind(@TempDir Path directory) {
    try (EmbeddedBackend broker =
        EmbeddedBackend.open(directory, BrokerSettings.defaults(), new AdjustableTime())) {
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
      broker.listenerApi().deleteQueue("jobs", false, false).join();
      broker.testClock().advance(Duration.ofHours(1));
      assertThat(deliveries.isEmpty()).isTrue();
    }
  }

  private MessageId take(EmbeddedBackend broker) {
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
    RemoteDelivery delivery = broker.listenerApi().poll("jobs", 1).join().deliveries().get(0);
    assertThat(deliveries.claim(delivery)).isTrue();
    assertThat(deliveries.isEmpty()).isFalse();
    return delivery.id();
  }
}
