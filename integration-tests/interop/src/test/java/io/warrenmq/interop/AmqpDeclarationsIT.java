package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.Return;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class AmqpDeclarationsIT extends AmqpScenario {
  @Test
  void theStandardExchangesExistAndCannotBeChanged() throws Exception {
    for (String type : List.of("direct", "fanout", "topic", "headers")) {
      channel.exchangeDeclarePassive("amq." + type);
      channel.exchangeDeclare("amq." + type, type, true);
    }
    channel.exchangeDeclarePassive("amq.match");
    String queue = queue();
    assertChannelError(403, on -> on.exchangeDeclare("amq.mine", "direct"));
    assertChannelError(403, on -> on.exchangeDelete("amq.direct"));
    assertChannelError(403, on -> on.queueDeclare("amq.mine", true, false, false, null));
    assertChannelError(403, on -> on.exchangeDeclare("", "direct"));
    assertChannelError(403, on -> on.exchangeDelete(""));
    assertChannelError(403, on -> on.queueBind(queue, "", "key"));
    assertChannelError(403, on -> on.queueUnbind(queue, "", queue));
    assertChannelError(403, on -> on.exchangeBind("", "amq.direct", "key"));
  }

  @Test
  void whatIsMissingIsNotFoundButCanBeDeleted() throws Exception {
    String missing = name();
    String queue = queue();
    assertThat(assertChannelError(404, on -> on.queueDeclarePassive(missing)))
        .isEqualTo("NOT_FOUND - no queue '" + missing + "' in vhost '/'");
    assertChannelError(404, on -> on.exchangeDeclarePassive(missing));
    assertChannelError(404, on -> on.queueBind(missing, "amq.direct", ""));
    assertChannelError(404, on -> on.queueBind(queue, missing, ""));
    assertChannelError(404, on -> on.exchangeBind(missing, "amq.direct", ""));
    assertChannelError(404, on -> on.queuePurge(missing));
    assertChannelError(404, on -> on.basicGet(missing, true));
    assertChannelError(404, on -> new Inbox(on, missing, true));
    assertChannelError(404, on -> on.basicPublish(missing, "", PLAIN, new byte[0]));
    assertThat(channel.queueDelete(missing).getMessageCount()).isZero();
    channel.exchangeDelete(missing);
    channel.queueUnbind(queue, "amq.direct", "never-bound");
    channel.queueUnbind(missing, missing, "");
  }

  @Test
  void aRedeclarationMustMatch() throws Exception {
    String queue = queue(Map.of("x-message-ttl", 60_000, "note", "a"));
    send(queue, "one");
    Map<String, Object> same = Map.of("x-message-ttl", 60_000L, "note", "b");
    assertThat(channel.queueDeclare(queue, true, false, false, same).getMessageCount()).isOne();
    assertThat(assertChannelError(406, on -> on.queueDeclare(queue, true, false, false, null)))
        .contains("inequivalent arg 'x-message-ttl'");
    assertChannelError(406, on -> on.queueDeclare(queue, false, false, false, same));
    assertChannelError(406, on -> on.queueDeclare(queue, true, false, true, same));
    assertChannelError(405, on -> on.queueDeclare(queue, true, true, false, same));

    String exchange = exchange("topic");
    channel.exchangeDeclare(exchange, "topic", true, false, Map.of("note", "ignored"));
    assertChannelError(406, on -> on.exchangeDeclare(exchange, "direct", true));
    assertChannelError(406, on -> on.exchangeDeclare(exchange, "topic", false));
    assertChannelError(406, on -> on.exchangeDeclare(exchange, "topic", true, true, null));
    assertChannelError(
        406,
        on ->
            on.exchangeDeclare(exchange, "topic", true, false, Map.of("alternate-exchange", "a")));
  }

  @Test
  void aBadArgumentIsRefusedByNameAndMakesNoQueue() throws Exception {
    List<Map<String, Object>> faults =
        List.of(
            Map.of("x-message-ttl", -1),
            Map.of("x-message-ttl", "1000"),
            Map.of("x-expires", 0),
            Map.of("x-max-length", -1),
            Map.of("x-max-length-bytes", "many"),
            Map.of("x-max-priority", 256),
            Map.of("x-overflow", "explode"),
            Map.of("x-queue-type", "heap"),
            Map.of("x-single-active-consumer", "yes"),
            Map.of("x-dead-letter-exchange", 5),
            Map.of("x-dead-letter-routing-key", "without-an-exchange"));
    for (Map<String, Object> arguments : faults) {
      String queue = name();
      assertThat(
              assertChannelError(406, on -> on.queueDeclare(queue, true, false, false, arguments)))
          .contains(arguments.keySet());
      assertChannelError(404, on -> on.queueDeclarePassive(queue));
    }
    assertChannelError(406, on -> on.exchangeDeclare(name(), "no-such-type"));
  }

  @Test
  void aQuorumQueueMustBeDurableAndShared() throws Exception {
    Map<String, Object> quorum = Map.of("x-queue-type", "quorum");
    String queue = queue(quorum);
    send(queue, "one");
    assertThat(drain(queue)).containsExactly("one");
    assertChannelError(406, on -> on.queueDeclare(queue, true, false, false, null));
    assertChannelError(406, on -> on.queueDeclare(name(), false, false, false, quorum));
    assertChannelError(406, on -> on.queueDeclare(name(), true, true, false, quorum));
    channel.queueDeclare(queue(), true, false, false, Map.of("x-queue-type", "classic"));
  }

  @Test
  void anEmptyNameMeansTheChannelsLastQueue() throws Exception {
    assertChannelError(404, on -> on.queuePurge(""));
    String queue = channel.queueDeclare().getQueue();
    assertThat(queue).startsWith("amq.gen-");
    channel.queueBind("", "amq.direct", "");
    publish("amq.direct", queue, PLAIN, "by its own name");
    assertThat(drain("")).containsExactly("by its own name");
  }

  @Test
  void anExclusiveQueueBelongsToItsConnectionAndEndsWithIt() throws Exception {
    Connection owner = connect();
    String queue = owner.createChannel().queueDeclare(name(), true, true, false, null).getQueue();
    assertChannelError(405, on -> on.queueDeclarePassive(queue));
    assertChannelError(405, on -> on.queueDeclare(queue, true, true, false, null));
    assertChannelError(405, on -> on.queueBind(queue, "amq.direct", ""));
    assertChannelError(405, on -> on.queuePurge(queue));
    assertChannelError(405, on -> on.queueDelete(queue));
    assertChannelError(405, on -> on.basicGet(queue, true));
    assertChannelError(405, on -> new Inbox(on, queue, true));
    send(queue, "anyone may send");
    assertThat(owner.createChannel().messageCount(queue)).isOne();
    owner.close();
    awaitDeleted(queue);
  }

  @Test
  void anAutoDeleteQueueGoesWithItsLastConsumerAndTakesItsAutoDeleteExchange() throws Exception {
    String exchange = name();
    channel.exchangeDeclare(exchange, "fanout", true, true, null);
    String queue = channel.queueDeclare(name(), true, false, true, null).getQueue();
    channel.queueBind(queue, exchange, "");
    assertThat(channel.basicGet(queue, true)).isNull();
    Inbox first = new Inbox(channel, queue, true);
    Inbox second = new Inbox(channel, queue, true);
    channel.basicCancel(first.tag);
    assertThat(channel.consumerCount(queue)).isOne();
    channel.basicCancel(second.tag);
    awaitDeleted(queue);
    patiently()
        .untilAsserted(() -> assertChannelError(404, on -> on.exchangeDeclarePassive(exchange)));
  }

  @Test
  void anUnusedQueueExpiresAndOneThatIsConsumedOrAskedAboutDoesNot() throws Exception {
    String askedAbout = queue(Map.of("x-expires", 3_000));
    String used = queue(Map.of("x-expires", 3_000));
    new Inbox(channel, used, true);
    String unused = queue(Map.of("x-expires", 3_100));
    BlockingQueue<Return> returns = new LinkedBlockingQueue<>();
    channel.addReturnListener(returns::add);
    // Declaring it again would count as use, and publishing does not.
    patiently()
        .until(
            () -> {
              channel.basicPublish("", unused, true, PLAIN, new byte[0]);
              channel.queueDeclarePassive(askedAbout);
              return !returns.isEmpty();
            });
    assertThat(channel.consumerCount(used)).isOne();
  }

  @Test
  void purgeAndDeleteCountWhatWasReadyAndHeedTheirConditions() throws Exception {
    String exchange = exchange("direct");
    String queue = boundQueue(exchange, "key");
    send(queue, "held", "b", "c");
    GetResponse held = channel.basicGet(queue, false);
    assertThat(channel.queuePurge(queue).getMessageCount()).isEqualTo(2);
    channel.basicReject(held.getEnvelope().getDeliveryTag(), true);
    awaitReady(queue, 1);
    assertChannelError(406, on -> on.queueDelete(queue, false, true));
    assertChannelError(406, on -> on.exchangeDelete(exchange, true));
    assertThat(channel.queueDelete(queue).getMessageCount()).isOne();
    channel.exchangeDelete(exchange, true);

    String consumed = queue();
    new Inbox(channel, consumed, true);
    assertChannelError(406, on -> on.queueDelete(consumed, true, false));
  }

  @Test
  void declarationsThatAskForNoReplyStillTakeEffectInOrder() throws Exception {
    String name = "订单-ü-" + name();
    channel.exchangeDeclareNoWait(name, "direct", true, false, false, null);
    channel.queueDeclareNoWait(name, true, false, false, null);
    channel.queueBindNoWait(name, name, "ключ", null);
    publish(name, "ключ", PLAIN, "one");
    assertThat(drain(name)).containsExactly("one");
    channel.queueDeleteNoWait(name, false, false);
    channel.exchangeDeleteNoWait(name, false);
    channel.basicQos(0);
    assertChannelError(404, on -> on.basicPublish(name, "", PLAIN, new byte[0]));
  }
}
