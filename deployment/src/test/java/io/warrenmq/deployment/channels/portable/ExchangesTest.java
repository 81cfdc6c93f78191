package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.with;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Broadcast;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.UnroutableException;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExchangesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.defaults.backoff.initial=20ms
          quarkus.log.console.level=OFF

          mp.messaging.outgoing.events.exchange.name=shop
          mp.messaging.outgoing.events.default-routing-key=order.unknown
          mp.messaging.incoming.orders.exchange.name=shop
          mp.messaging.incoming.orders.routing-keys=order.*, refund.#
          mp.messaging.incoming.everything.exchange.name=shop
          mp.messaging.incoming.everything.queue.name=audit
          mp.messaging.incoming.ticker.exchange.name=shop
          mp.messaging.incoming.ticker.routing-keys=tick
          mp.messaging.incoming.ticker.temporary=true

          mp.messaging.outgoing.logs.exchange.type=Direct
          mp.messaging.incoming.logs.routing-keys[0]=error
          mp.messaging.incoming.logs.routing-keys[1]=warn

          mp.messaging.outgoing.files.exchange.type=headers
          mp.messaging.incoming.pdf-reports.exchange.name=files
          mp.messaging.incoming.pdf-reports.match-headers.Format=pdf
          mp.messaging.incoming.pdf-reports.match-headers."doc.kind"=report
          mp.messaging.incoming.any-file.exchange.name=files
          mp.messaging.incoming.any-file.match=any
          mp.messaging.incoming.any-file.match-headers.Format=pdf
          mp.messaging.incoming.any-file.match-headers.pages=1

          mp.messaging.incoming.cache.temporary=true
          mp.messaging.outgoing."orders.v1"."queue.name"=renamed
          """);

  record Item(String name) {}

  @Inject Seen seen;
  @Inject Warren warren;

  @Inject
  @Channel("news")
  @Broadcast
  MutinyEmitter<Item> news;

  @Inject
  @Channel("news")
  Multi<Item> liveNews;

  @Inject
  @Channel("cache")
  @Broadcast
  MutinyEmitter<String> cache;

  @Inject
  @Channel("events")
  MutinyEmitter<String> events;

  @Inject
  @Channel("ticker")
  Multi<String> ticker;

  @Inject
  @Channel("logs")
  MutinyEmitter<String> logs;

  @Inject
  @Channel("files")
  MutinyEmitter<String> files;

  @Inject
  @Channel("orders.v1")
  MutinyEmitter<String> dotted;

  private static Message<String> routed(String key) {
    return with(key, OutgoingMetadata.builder().withRoutingKey(key));
  }

  @Test
  void aBroadcastReachesEachMethodWithItsOwnTypeAndRetriesAndEachLiveSubscriber() {
    AssertSubscriber<Item> one = liveNews.subscribe().withSubscriber(AssertSubscriber.create(9));
    AssertSubscriber<Item> stalled = liveNews.subscribe().withSubscriber(AssertSubscriber.create());
    await(news.send(new Item("a")));

    assertThat(seen.await("flaky", 2)).containsExactly("{\"name\":\"a\"}", "{\"name\":\"a\"}");
    assertThat(seen.await("steady", 1)).containsExactly(new Item("a"));
    one.awaitItems(1).assertItems(new Item("a")).cancel();
    stalled.request(1).awaitItems(1).assertItems(new Item("a")).cancel();
    awaitDrained("news.Subscribers.steady");
    awaitDrained("news.Subscribers.flaky");
    eventually()
        .until(
            () ->
                await(warren.queues()).stream().noneMatch(it -> it.name().startsWith("news.tmp")));
  }

  @Test
  void aMethodThatBroadcastsSendsOneCopyToEachReader() {
    assertThat(seen.await("left", 2)).containsExactly(1, 2);
    assertThat(seen.await("right", 2)).containsExactly(1, 2);
  }

  @Test
  void aTemporaryQueueHearsTheBroadcastAndLeavesNoDurableQueue() {
    await(cache.send("evict"));

    assertThat(seen.await("cache", 1).get(0)).asString().startsWith("cache.tmp-");
    assertThat(await(warren.queues()))
        .extracting(QueueStats::name)
        .doesNotContain("cache", "cache.Subscribers.evict");
  }

  @Test
  void aTopicRoutesByPatternAlsoAfterADelay() {
    AssertSubscriber<String> ticks = ticker.subscribe().withSubscriber(AssertSubscriber.create(9));
    Stream.of("order.paid", "order.paid.late", "refund.a.b", "tick")
        .forEach(key -> await(events.sendMessage(routed(key))));
    await(events.sendMessage(with("no key", OutgoingMetadata.builder().withDelay(ofMillis(100)))));

    assertThat(seen.await("audit", 5)).hasSize(5);
    assertThat(seen.await("orders", 3)).containsExactly("order.paid", "refund.a.b", "no key");
    ticks.awaitItems(1).assertItems("tick");
  }

  @Test
  void aDirectExchangeRefusesWhatNoBindingMatches() {
    await(logs.sendMessage(routed("warn")));

    assertThatThrownBy(() -> await(logs.sendMessage(routed("info"))))
        .isInstanceOf(UnroutableException.class);
    await(logs.sendMessage(routed("error")));
    assertThat(seen.await("logs", 2)).containsExactly("warn", "error");
  }

  @Test
  void aHeadersExchangeMatchesAllOrAny() {
    await(files.sendMessage(with("pdf", OutgoingMetadata.builder().withHeader("Format", "pdf"))));
    await(
        files.sendMessage(
            with(
                "report",
                OutgoingMetadata.builder()
                    .withHeader("Format", "pdf")
                    .withHeader("doc.kind", "report"))));

    assertThat(seen.await("any-file", 2)).containsExactly("pdf", "report");
    assertThat(seen.await("pdf-reports", 1)).containsExactly("report");
  }

  @Test
  void aQueueThatOneSideNamesServesBoth() {
    await(dotted.send("x"));

    assertThat(seen.await("renamed", 1)).containsExactly("x");
  }

  @ApplicationScoped
  static class Subscribers {
    @Inject Seen seen;

    @Incoming("news")
    void steady(Item item) {
      seen.add("steady", item);
    }

    @Incoming("news")
    void flaky(String json, IncomingMetadata metadata) {
      seen.add("flaky", json);
      if (metadata.getAttempt() == 1) {
        throw new IllegalStateException();
      }
    }

    @Outgoing("numbers")
    @Broadcast(2)
    Multi<Integer> numbers() {
      return Multi.createFrom().items(1, 2);
    }

    @Incoming("numbers")
    void left(int number) {
      seen.add("left", number);
    }

    @Incoming("numbers")
    void right(int number) {
      seen.add("right", number);
    }

    @Incoming("cache")
    void evict(String ignored, IncomingMetadata metadata) {
      seen.add("cache", metadata.getQueue());
    }

    @Incoming("orders")
    @Incoming("everything")
    @Incoming("logs")
    @Incoming("pdf-reports")
    @Incoming("any-file")
    @Incoming("orders.v1")
    void byQueue(String text, IncomingMetadata metadata) {
      seen.add(metadata.getQueue(), text);
    }
  }
}
