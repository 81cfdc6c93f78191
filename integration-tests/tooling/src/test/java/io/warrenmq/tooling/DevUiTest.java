package io.warrenmq.tooling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevUiTest {
  private static final int PORT = freePort();
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @RegisterExtension
  static final QuarkusDevModeTest APP =
      new QuarkusDevModeTest()
          .withApplicationRoot(
              jar ->
                  jar.addClass(Shop.class)
                      .addAsResource(
                          new StringAsset(
                              """
                              quarkus.http.port=%d
                              mp.messaging.outgoing.events.exchange.name=shop
                              mp.messaging.incoming.billing.exchange.name=shop
                              mp.messaging.incoming.billing.routing-keys=order.*
                              """
                                  .formatted(PORT)),
                          "application.properties"));

  private DevUiSocket socket;

  /** One method, since dev mode starts anew for each. */
  @Test
  void thePagesCallsLookAtQueuesAndSteerThem() throws Exception {
    try (DevUiSocket opened = new DevUiSocket(PORT)) {
      socket = opened;
      theOverviewJoinsCodeToExchangesAndQueues();
      aDelayedMessageIsHandledWhenTheClockMoves();
      aMessageWithNoKeyCanBeRunOrRemoved();
      deadLettersShowTheirFailureAndCanBeRedrivenOrRemoved();
      aPausedQueueKeepsMessagesUntilTheyArePurged();
      bodiesAreCutShortAndBytesAreShownInHex();
      onlyTheHeadOfALongQueueIsRead();
      mistakesAreRefusedWithTheirCause();
    }
  }

  private void theOverviewJoinsCodeToExchangesAndQueues() throws Exception {
    JsonNode overview = socket.ask("overview").get("value");
    assertThat(overview.at("/producers/1/destination/name").asText()).isEqualTo("shop");
    assertThat(overview.at("/bindings/0/label").asText()).isEqualTo("order.*");
    assertThat(overview.at("/bindings/0/to/name").asText()).isEqualTo("billing");
    assertThat(overview.at("/consumers/0/method").asText()).isEqualTo("Shop.bill");
    assertThat(place("shop").get("type").asText()).isEqualTo("topic");
  }

  private void aDelayedMessageIsHandledWhenTheClockMoves() throws Exception {
    send("EXCHANGE", "shop", "<b>Zoë</b>", " 30m ", "order.paid");
    JsonNode held = socket.ask("messages", "kind", "EXCHANGE", "name", "shop", "state", "DELAYED");
    assertThat(held.at("/value/0/payload").asText()).isEqualTo("<b>Zoë</b>");

    socket.ask("advanceClock", "by", "PT30M");

    assertThat(place("shop").get("delayed").asInt()).isZero();
    assertThat(place("billing").at("/totals/acked").asInt()).isOne();
  }

  private void aMessageWithNoKeyCanBeRunOrRemoved() throws Exception {
    String kept = bill("kept", "1h");
    String run = bill("run", "2h");
    String removed = bill("removed", "3h");

    assertThat(on("billing", "runNow", "id", run).asBoolean()).isTrue();
    assertThat(on("billing", "remove", "state", "DELAYED", "id", removed).asBoolean()).isTrue();

    awaitCount("billing", "/totals/acked", 2);
    assertThat(on("billing", "messages", "state", "DELAYED").findValuesAsText("id"))
        .containsExactly(kept);
    assertThat(on("billing", "runNow", "id", removed).asBoolean()).isFalse();
  }

  private void deadLettersShowTheirFailureAndCanBeRedrivenOrRemoved() throws Exception {
    String first = bill("bad", "");
    String second = bill("bad", "");
    bill("bad", "");
    awaitCount("billing", "/dead", 3);
    JsonNode letter = on("billing", "messages", "state", "DEAD").get(0);
    assertThat(letter.get("reason").asText()).isEqualTo("rejected");
    assertThat(letter.get("lastFailure").asText()).contains("No such order");

    assertThat(on("billing", "redrive", "id", first).asInt()).isOne();
    assertThat(on("billing", "remove", "state", "DEAD", "id", second).asBoolean()).isTrue();
    assertThat(on("billing", "redriveAll").asInt()).isOne();

    awaitCount("billing", "/totals/acked", 4);
    assertThat(place("billing").get("dead").asInt()).isZero();
  }

  private void aPausedQueueKeepsMessagesUntilTheyArePurged() throws Exception {
    on("billing", "setPaused", "paused", true);
    bill("waits", "");

    assertThat(place("billing").get("paused").asBoolean()).isTrue();
    assertThat(on("billing", "purge", "state", "READY").asInt()).isOne();
  }

  private void bodiesAreCutShortAndBytesAreShownInHex() throws Exception {
    JsonNode rows = on("odd", "messages", "state", "READY");
    assertThat(rows.findValuesAsText("payload")).containsExactly("ff 01", "a" + "é".repeat(2047));
    assertThat(rows.findValuesAsText("cut")).containsExactly("false", "true");
  }

  private void onlyTheHeadOfALongQueueIsRead() throws Exception {
    assertThat(place("backlog").get("delayed").asInt()).isEqualTo(Shop.BACKLOG);
    JsonNode rows = on("backlog", "messages", "state", "DELAYED");
    assertThat(rows).hasSize(50);
    assertThat(on("backlog", "runNow", "id", rows.at("/49/id").asText()).asBoolean()).isTrue();
    assertThat(on("backlog", "runNow", "id", "1_1").asBoolean()).isFalse();
  }

  private void mistakesAreRefusedWithTheirCause() throws Exception {
    assertThat(refusal(send("QUEUE", "billing", "x", "soon", "")))
        .contains("'soon' is no duration");
    assertThat(refusal(send("EXCHANGE", "shop", "x", "", "refund"))).contains("'refund'");
    assertThat(refusal(socket.ask("advanceClock", "by", ""))).contains("is no duration");
    assertThat(refusal(socket.ask("advanceClock", "by", "-1h"))).contains("cannot advance");
    assertThat(refusal(socket.ask("redriveAll", "kind", "QUEUE", "name", "gone")))
        .isEqualTo("There is no queue 'gone'");
  }

  private static int freePort() {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String refusal(JsonNode answer) {
    return answer.path("refusal").asText();
  }

  private String bill(String payload, String delay) throws Exception {
    return value(send("QUEUE", "billing", payload, delay, "")).asText();
  }

  private JsonNode send(String kind, String name, String payload, String delay, String routingKey)
      throws Exception {
    return socket.ask(
        "send",
        "kind",
        kind,
        "name",
        name,
        "payload",
        payload,
        "contentType",
        "text/plain",
        "delay",
        delay,
        "key",
        "",
        "routingKey",
        routingKey);
  }

  private JsonNode on(String queue, String method, Object... more) throws Exception {
    Stream<Object> params = Stream.of("kind", "QUEUE", "name", queue);
    return value(socket.ask(method, Stream.concat(params, Stream.of(more)).toArray()));
  }

  private static JsonNode value(JsonNode answer) {
    assertThat(answer.hasNonNull("refusal")).as(answer.toString()).isFalse();
    return answer.path("value");
  }

  private JsonNode place(String name) throws Exception {
    return value(socket.ask("overview")).get("places").findParents("destination").stream()
        .filter(place -> place.at("/destination/name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private void awaitCount(String name, String path, int count) {
    await().atMost(PATIENCE).until(() -> place(name).at(path).asInt(), seen -> seen == count);
  }
}
