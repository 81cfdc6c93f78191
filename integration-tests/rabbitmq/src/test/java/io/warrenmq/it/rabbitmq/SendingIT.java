package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendingIT extends BackendFixture {

  @Test
  void everyInstanceHearsABroadcastOnItsTemporaryQueueAndLeavesNoneBehind() {
    var backends = Stream.generate(() -> open(bound(ExchangeType.FANOUT))).limit(3).toList();
    get(publish(backends.get(0), "unheard", OutgoingMetadata.builder()));
    backends.forEach(b -> get(b.declareTemporary(queue, List.of(Binding.of(exchange, queue, "")))));

    get(publish(backends.get(0), "news", OutgoingMetadata.builder()));

    for (var backend : backends) {
      var reader = new Reader(backend, queue);
      reader.next(new Outcome.Retry("once", Duration.ofMillis(50)));
      assertThat(reader.ack()).isEqualTo("news");
    }
    get(backends.get(0).administration().delete(queue));
    backends.get(1).close();
    await()
        .until(
            () ->
                cluster
                        .ctl("list_queues name")
                        .lines()
                        .filter(name -> name.contains("temporary"))
                        .count()
                    == 1);
  }

  @Test
  void aSendMakesAQueueThatIsMissingOrWasDeleted() throws Exception {
    var backend = open(queues());
    get(send(backend, "first"));
    try (Connection other = cluster.connect()) {
      other.createChannel().queueDelete(queue);
    }

    get(send(backend, "second"));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("second");
  }

  @Test
  void aSendToADeletedExchangeFailsAloneAmongItsNeighbours() throws Exception {
    var backend = open();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.exchangeDeclare(exchange, "fanout");
      channel.queueBind(queue, exchange, "");
      get(publish(backend, "known", OutgoingMetadata.builder()));
      channel.exchangeDelete(exchange);
    }

    var before = send(backend, "before");
    var doomed = publish(backend, "doomed", OutgoingMetadata.builder());
    var after = send(backend, "after");

    assertFails(doomed).isInstanceOf(UnknownExchangeException.class);
    assertThat(get(before)).isNotEqualTo(get(after));
  }
}
