package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.UnroutableException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which queues an exchange picks, temporary ones included. */
abstract class ExchangesContract extends ContractTopic {
  ExchangesContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aFanoutGivesEachQueueACopyWhoseAttemptsAreItsOwn() {
    String other = queue + "-other";
    var backend =
        open(
            bound(
                ExchangeType.FANOUT,
                Binding.of(exchange, queue, ""),
                Binding.of(exchange, other, "")));
    get(publish(backend, "news", OutgoingMetadata.builder()));
    var failing = new Reader(backend, queue);

    failing.next(new Outcome.Retry("once", Duration.ZERO));

    assertThat(failing.next().attempt()).isEqualTo(2);
    var reader = new Reader(backend, other);
    Delivery copy = reader.next(Outcome.ACK);
    assertThat(body(copy)).isEqualTo("news");
    assertThat(copy.attempt()).isEqualTo(1);
    assertGetsNothing(reader);
  }

  @Test
  void aDirectExchangeRoutesByTheWholeKey() {
    String other = queue + "-other";
    var backend =
        open(
            bound(
                ExchangeType.DIRECT,
                Binding.of(exchange, queue, "a"),
                Binding.of(exchange, other, "a.*")));

    assertThat(routed(backend, "a.b", "a.*", "A", "a")).containsExactly("a.*", "a");

    assertThat(new Reader(backend, queue).ack()).isEqualTo("a");
    assertThat(new Reader(backend, other).ack()).isEqualTo("a.*");
  }

  @Test
  void aTopicRoutesByPatternAndRefusesWhatNoBindingMatches() {
    var backend = open(bound(ExchangeType.TOPIC, Binding.of(exchange, queue, "order.*")));

    var unroutable =
        publish(backend, "lost", OutgoingMetadata.builder().withRoutingKey("user.new"));
    get(publish(backend, "found", OutgoingMetadata.builder().withRoutingKey("order.new")));

    assertFails(unroutable)
        .isInstanceOf(UnroutableException.class)
        .hasMessageContaining("user.new");
    assertThat(new Reader(backend, queue).next().envelope().routingKey()).isEqualTo("order.new");
  }

  @Test
  void aStarMatchesOneWordAndAHashAnyNumberAndTwoMatchesMakeOneCopy() {
    var backend =
        open(
            bound(
                ExchangeType.TOPIC,
                Binding.of(exchange, queue, "eu.#"),
                Binding.of(exchange, queue, "*.paid")));

    List<String> routed =
        routed(backend, "eu", "eu.paid", "eu.a.b", "us.paid", "paid", "us.a.paid", "europe");

    assertThat(routed).containsExactly("eu", "eu.paid", "eu.a.b", "us.paid");
    var reader = new Reader(backend, queue);
    assertThat(reader.ack(4)).isEqualTo(routed);
    assertNothingWaits(backend, reader);
  }

  @Test
  void aHeadersExchangeComparesAsTextAndTheHandlerGetsTheType() {
    var binding = new Binding(exchange, queue, "", Map.of("size", "5", "x-kind", "a"), false);
    var backend = open(bound(ExchangeType.HEADERS, binding));

    get(
        publish(
            backend,
            "",
            OutgoingMetadata.builder().withHeader("size", 5).withHeader("x-kind", "a")));

    assertFails(publish(backend, "", OutgoingMetadata.builder().withHeader("size", 5)))
        .isInstanceOf(UnroutableException.class);
    assertThat(new Reader(backend, queue).next().envelope().metadata().getHeaders())
        .isEqualTo(Map.of("size", 5, "x-kind", "a"));
  }

  @Test
  void aBindingThatMatchesAnyHeaderNeedsOnlyOne() {
    var backend =
        open(
            bound(
                ExchangeType.HEADERS,
                new Binding(exchange, queue, "", Map.of("a", "1", "b", "2"), true)));

    assertFails(publish(backend, "wrong", OutgoingMetadata.builder().withHeader("b", "1")))
        .isInstanceOf(UnroutableException.class);
    get(publish(backend, "one of two", OutgoingMetadata.builder().withHeader("b", "2")));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("one of two");
  }

  @Test
  void aTemporaryQueueGetsOnlyWhatIsSentAfterItIsMadeAndRetriesIt() {
    var backend = open(bound(ExchangeType.FANOUT));
    get(publish(backend, "unheard", OutgoingMetadata.builder()));
    bindTemporary(backend);
    get(publish(backend, "news", OutgoingMetadata.builder()));
    var reader = new Reader(backend, queue);

    assertThat(body(reader.next(new Outcome.Retry("once", Duration.ofMillis(50)))))
        .isEqualTo("news");
    assertThat(reader.next(Outcome.ACK).attempt()).isEqualTo(2);
  }

  @Test
  void aTemporaryQueueLosesItsMessagesWhenItIsDeletedAndAtAStop() {
    var backend = open(bound(ExchangeType.FANOUT));
    bindTemporary(backend);
    get(publish(backend, "deleted", OutgoingMetadata.builder()));
    get(backend.administration().delete(queue));
    bindTemporary(backend);
    get(publish(backend, "stopped", OutgoingMetadata.builder()));
    assertThat(body(new Reader(backend, queue).next())).isEqualTo("stopped");
    backend.close();

    var reopened = open(bound(ExchangeType.FANOUT));
    bindTemporary(reopened);
    get(publish(reopened, "fresh", OutgoingMetadata.builder()));
    assertThat(new Reader(reopened, queue).ack()).isEqualTo("fresh");
  }

  @Test
  void aTemporaryQueueAtItsMaxLengthKeepsTheNewest() {
    policies.put(queue, policy(AN_HOUR, null, null, 2));
    var backend = open(bound(ExchangeType.FANOUT));
    bindTemporary(backend);

    List.of("a", "b", "c", "d")
        .forEach(body -> get(publish(backend, body, OutgoingMetadata.builder())));

    assertThat(new Reader(backend, queue).ack(2)).containsExactly("c", "d");
  }

  private void bindTemporary(Backend backend) {
    get(backend.declareTemporary(queue, List.of(Binding.of(exchange, queue, ""))));
  }

  /** Publishes each key as its own body, and gives those that a binding matched. */
  private List<String> routed(Backend backend, String... keys) {
    List<String> routed = new ArrayList<>();
    for (String key : keys) {
      var sent = publish(backend, key, OutgoingMetadata.builder().withRoutingKey(key));
      if (get(sent.handle((id, refusal) -> refusal == null))) {
        routed.add(key);
      } else {
        assertFails(sent).isInstanceOf(UnroutableException.class);
      }
    }
    return routed;
  }
}
