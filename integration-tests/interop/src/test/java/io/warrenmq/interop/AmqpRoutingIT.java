package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.Return;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class AmqpRoutingIT extends AmqpScenario {
  @Test
  void aTopicMatchesWordsAndDeliversOnceAQueue() throws Exception {
    String exchange = exchange("topic");
    String star = boundQueue(exchange, "a.*");
    String hash = boundQueue(exchange, "a.#");
    channel.queueBind(hash, exchange, "#.c");
    String empty = boundQueue(exchange, "");
    for (String key : List.of("a", "a.b", "a.b.c", "b.c", "", "a.")) {
      publish(exchange, key, PLAIN, key);
    }
    assertThat(drain(star)).containsExactly("a.b", "a.");
    assertThat(drain(hash)).containsExactly("a", "a.b", "a.b.c", "b.c", "a.");
    assertThat(drain(empty)).containsExactly("");
  }

  @Test
  void aFanoutKeepsAQueueUntilItsLastBindingGoes() throws Exception {
    String exchange = exchange("fanout");
    String queue = boundQueue(exchange, "a");
    channel.queueBind(queue, exchange, "b");
    publish(exchange, "any", PLAIN, "both");
    channel.queueUnbind(queue, exchange, "a");
    publish(exchange, "any", PLAIN, "one");
    channel.queueUnbind(queue, exchange, "b");
    publish(exchange, "any", PLAIN, "none");
    assertThat(drain(queue)).containsExactly("both", "one");
  }

  @Test
  void aHeadersExchangeMatchesAllOrAnyAndSkipsXNamesUnlessTold() throws Exception {
    String exchange = exchange("headers");
    String all = matching(exchange, Map.of("kind", "pdf", "pages", 2, "x-tenant", "a"));
    String any = matching(exchange, Map.of("x-match", "any", "kind", "pdf", "pages", 2));
    String withX = matching(exchange, Map.of("x-match", "all-with-x", "x-tenant", "a"));
    String everything = matching(exchange, Map.of());
    publish(exchange, "", headers(Map.of("kind", "pdf", "pages", 2L)), "both");
    publish(exchange, "", headers(Map.of("kind", "pdf", "x-tenant", "a")), "kind");
    publish(exchange, "", PLAIN, "none");
    assertThat(drain(all)).containsExactly("both");
    assertThat(drain(any)).containsExactly("both", "kind");
    assertThat(drain(withX)).containsExactly("kind");
    assertThat(drain(everything)).containsExactly("both", "kind", "none");
    assertChannelError(406, on -> on.queueBind(all, exchange, "", Map.of("x-match", "most")));
  }

  private String matching(String exchange, Map<String, Object> arguments) throws IOException {
    String queue = queue();
    channel.queueBind(queue, exchange, "", arguments);
    return queue;
  }

  @Test
  void exchangesBindToExchangesEvenInACircle() throws Exception {
    String front = exchange("direct");
    String inner = name();
    channel.exchangeDeclare(inner, "fanout", true, false, true, null);
    String queue = boundQueue(inner, "");
    channel.exchangeBind(inner, front, "key");
    channel.exchangeBind(front, inner, "");
    publish(front, "key", PLAIN, "through");
    GetResponse got = channel.basicGet(queue, true);
    assertThat(got.getEnvelope().getExchange()).isEqualTo(front);
    assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("key");
    channel.exchangeUnbind(inner, front, "key");
    publish(front, "key", PLAIN, "unbound");
    assertThat(drain(queue)).isEmpty();
    assertChannelError(403, on -> on.basicPublish(inner, "", PLAIN, new byte[0]));
  }

  @Test
  void alternateExchangesChainAndCountAsRouted() throws Exception {
    String last = exchange("fanout");
    String middle = exchange("direct", Map.of("alternate-exchange", last));
    String first = exchange("direct", Map.of("alternate-exchange", middle));
    String matched = boundQueue(first, "known");
    String rest = boundQueue(last, "");
    List<Return> returns = new CopyOnWriteArrayList<>();
    channel.addReturnListener(returns::add);
    channel.basicPublish(first, "unknown", true, PLAIN, "stray".getBytes(UTF_8));
    publish(first, "known", PLAIN, "expected");
    assertThat(drain(matched)).containsExactly("expected");
    assertThat(drain(rest)).containsExactly("stray");
    assertThat(returns).isEmpty();
  }

  @Test
  void deletingAnExchangeOrAQueueDropsItsBindings() throws Exception {
    String exchange = exchange("fanout");
    String queue = boundQueue(exchange, "");
    publish(exchange, "", PLAIN, "bound");
    channel.exchangeDelete(exchange);
    channel.exchangeDeclare(exchange, "fanout");
    publish(exchange, "", PLAIN, "new exchange");
    assertThat(drain(queue)).containsExactly("bound");
    channel.queueBind(queue, exchange, "");
    channel.queueDelete(queue);
    channel.queueDeclare(queue, true, false, false, null);
    publish(exchange, "", PLAIN, "new queue");
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void ccAndBccAreFurtherRoutingKeysAndNobodySeesBcc() throws Exception {
    for (String type : List.of("direct", "topic")) {
      String spare = exchange("fanout");
      String unrouted = boundQueue(spare, "");
      String exchange = exchange(type, Map.of("alternate-exchange", spare));
      String copied = boundQueue(exchange, "cc");
      String both = boundQueue(exchange, "cc");
      channel.queueBind(both, exchange, "bcc");
      String onward = exchange("fanout");
      channel.exchangeBind(onward, exchange, "bcc");
      String hidden = boundQueue(onward, "");

      publish(exchange, "to", headers(Map.of("CC", List.of("cc", 7), "BCC", List.of("bcc"))), "a");

      for (String queue : List.of(copied, both, hidden)) {
        GetResponse got = channel.basicGet(queue, true);
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("to");
        assertThat(got.getProps().getHeaders()).hasToString("{CC=[cc, 7]}");
        assertThat(got.getMessageCount()).isZero();
      }
      assertThat(drain(unrouted)).isEmpty();
    }
  }

  @Test
  void onTheDefaultExchangeCcAndBccNameQueues() throws Exception {
    String copied = queue();
    String hidden = queue();

    publish(
        "",
        name(),
        headers(Map.of("CC", List.of(copied, name()), "BCC", List.of(hidden, copied))),
        "a");

    assertThat(drain(copied)).containsExactly("a");
    assertThat(drain(hidden)).containsExactly("a");
  }

  @Test
  void aHeadersBindingToVoidAsksOnlyThatTheHeaderIsThere() throws Exception {
    String exchange = exchange("headers");
    String queue = queue();
    Map<String, Object> wanted = new HashMap<>(Map.of("kind", "order"));
    wanted.put("urgent", null);
    channel.queueBind(queue, exchange, "", wanted);
    String alone = queue();
    channel.queueBind(alone, exchange, "", Collections.singletonMap("urgent", null));

    publish(exchange, "", headers(Map.of("kind", "order")), "without");
    publish(exchange, "", headers(Map.of("kind", "order", "urgent", 3)), "with");
    publish(exchange, "", headers(Map.of("kind", "mail", "urgent", "yes")), "other");

    assertThat(drain(queue)).containsExactly("with");
    assertThat(drain(alone)).containsExactly("with", "other");
  }
}
