package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.impl.LongStringHelper;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AmqpPublishingIT extends AmqpScenario {
  private static final String REPLY_TO = "amq.rabbitmq.reply-to";

  @Test
  void everyPropertyAndHeaderTypeArrivesAsItWasSent() throws Exception {
    Map<String, Object> headers = new HashMap<>();
    headers.put("text", LongStringHelper.asLongString("grüße"));
    headers.put("void", null);
    headers.put("", true);
    headers.put("numbers", List.of((byte) -1, (short) 2, 3, 4L, 5.5f, 6.5, new BigDecimal("7.25")));
    headers.put("table", Map.of("time", Date.from(Instant.ofEpochSecond(1_700_000_000))));
    BasicProperties sent =
        new BasicProperties(
            "text/plain",
            "gzip",
            headers,
            2,
            200,
            "correlation",
            "reply",
            "600000",
            "id",
            Date.from(Instant.ofEpochSecond(1_600_000_000)),
            "type",
            "guest",
            "app",
            null);
    String queue = queue();
    publish("", queue, sent, "full");
    publish("", queue, PLAIN, "");
    GetResponse full = channel.basicGet(queue, true);
    assertThat(full.getProps()).isEqualTo(sent);
    assertThat(full.getMessageCount()).isOne();
    assertThat(full.getEnvelope().getExchange()).isEmpty();
    assertThat(full.getEnvelope().getRoutingKey()).isEqualTo(queue);
    GetResponse bare = channel.basicGet(queue, true);
    assertThat(bare.getProps()).isEqualTo(PLAIN);
    assertThat(bare.getBody()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {131_064, 131_065, 16 << 20})
  void aBodyOfManyFramesArrivesWhole(int size) throws Exception {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    String queue = queue();
    channel.basicPublish("", queue, PLAIN, body);
    ConnectionFactory small = factory();
    small.setRequestedFrameMax(8192);
    try (Connection reader = small.newConnection()) {
      byte[] got = new Inbox(reader.createChannel(), queue, true).take().getBody();
      assertThat(Arrays.mismatch(got, body)).isEqualTo(-1);
    }
  }

  @Test
  void aMessageOverTheSizeLimitOrWithABadPropertyClosesItsChannel() throws Exception {
    String queue = queue();
    assertChannelError(406, on -> on.basicPublish("", queue, PLAIN, new byte[(16 << 20) + 1]));
    for (BasicProperties bad :
        List.of(
            PLAIN.builder().expiration("soon").build(),
            PLAIN.builder().expiration("-1").build(),
            PLAIN.builder().userId("someone-else").build())) {
      assertChannelError(406, on -> on.basicPublish("", queue, bad, new byte[1]));
    }
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void aBurstOnSeveralChannelsIsConfirmedAndKeepsEachChannelsOrder() throws Exception {
    List<String> queues = List.of(queue(), queue());
    List<Channel> channels = List.of(connection.createChannel(), connection.createChannel());
    List<String> bodies = IntStream.range(0, 5_000).mapToObj(Integer::toString).toList();
    for (Channel each : channels) {
      each.confirmSelect();
    }
    for (String body : bodies) {
      for (int i = 0; i < 2; i++) {
        channels.get(i).basicPublish("", queues.get(i), PLAIN, body.getBytes(UTF_8));
      }
    }
    for (int i = 0; i < 2; i++) {
      channels.get(i).waitForConfirmsOrDie(PATIENCE.toMillis());
      assertThat(new Inbox(channel, queues.get(i), true).bodies(bodies.size())).isEqualTo(bodies);
    }
  }

  @Test
  void confirmsCountFromOneAndAReturnComesBeforeItsConfirm() throws Exception {
    Channel publisher = connection.createChannel();
    publisher.basicPublish("", name(), PLAIN, new byte[0]);
    publisher.confirmSelect();
    BlockingQueue<String> events = new LinkedBlockingQueue<>();
    publisher.addConfirmListener((tag, all) -> events.add("ack " + tag), (tag, all) -> {});
    publisher.addReturnListener(
        back ->
            events.add(
                "%d %s %s %s %s %s"
                    .formatted(
                        back.getReplyCode(),
                        back.getReplyText(),
                        back.getExchange(),
                        back.getRoutingKey(),
                        back.getProperties().getType(),
                        text(back.getBody()))));
    publisher.basicPublish(
        "amq.direct", "nowhere", true, PLAIN.builder().type("t").build(), "b".getBytes(UTF_8));
    assertThat(next(events)).isEqualTo("312 NO_ROUTE amq.direct nowhere t b");
    assertThat(next(events)).isEqualTo("ack 1");
    String missing = name();
    publisher.basicPublish("", missing, PLAIN, new byte[0]);
    assertThat(next(events)).isEqualTo("ack 2");
    assertChannelError(404, on -> on.queueDeclarePassive(missing));
  }

  @Test
  void aTransactionHoldsPublishesAndAcksUntilItsCommit() throws Exception {
    String in = queue();
    String out = queue();
    send(in, "work");
    Channel tx = connection.createChannel();
    tx.txSelect();
    long tag = tx.basicGet(in, false).getEnvelope().getDeliveryTag();
    tx.basicAck(tag, false);
    tx.basicPublish("", out, PLAIN, "dropped".getBytes(UTF_8));
    tx.txRollback();
    tx.basicAck(tag, false);
    tx.basicPublish("", out, PLAIN, "kept".getBytes(UTF_8));
    assertThat(tx.messageCount(out)).isZero();
    tx.txCommit();
    tx.close();
    assertThat(drain(out)).containsExactly("kept");
    assertThat(drain(in)).isEmpty();
  }

  @Test
  void closingAChannelRollsItsTransactionBack() throws Exception {
    String queue = queue();
    send(queue, "work");
    Channel tx = connection.createChannel();
    tx.txSelect();
    tx.basicAck(tx.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
    tx.basicPublish("", queue, PLAIN, "dropped".getBytes(UTF_8));
    tx.close();
    awaitReady(queue, 1);
    assertThat(drain(queue)).containsExactly("work");
  }

  @Test
  void aCommitFailsIfAQueueRefusesOneOfItsMessages() throws Exception {
    String queue = queue(Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    send(queue, "fills it");
    assertChannelError(
        406,
        on -> {
          on.txSelect();
          on.basicPublish("", queue, PLAIN, new byte[1]);
          on.txCommit();
        });
  }

  @Test
  void confirmsAndTransactionsExcludeEachOther() throws Exception {
    assertChannelError(
        406,
        on -> {
          on.txSelect();
          on.confirmSelect();
        });
    assertChannelError(
        406,
        on -> {
          on.confirmSelect();
          on.txSelect();
        });
    assertChannelError(406, Channel::txCommit);
    assertChannelError(406, Channel::txRollback);
  }

  @Test
  void aDirectReplyReachesTheChannelThatAsked() throws Exception {
    String requests = queue();
    BasicProperties asking = PLAIN.builder().replyTo(REPLY_TO).correlationId("7").build();
    Channel caller = connect().createChannel();
    Inbox replies = new Inbox(caller, REPLY_TO, true);
    caller.basicPublish("", requests, asking, "ping".getBytes(UTF_8));

    BasicProperties request = awaitMessage(requests, true).getProps();
    assertThat(request.getReplyTo()).startsWith(REPLY_TO + ".");
    assertThat(request.getCorrelationId()).isEqualTo("7");
    assertThat(channel.queueDeclarePassive(request.getReplyTo()).getConsumerCount()).isOne();
    publish("", request.getReplyTo(), PLAIN, "pong");
    assertThat(replies.bodies(1)).containsExactly("pong");

    assertChannelError(406, on -> on.basicPublish("", requests, asking, new byte[0]));
    assertChannelError(406, on -> new Inbox(on, REPLY_TO, false));
    assertChannelError(
        406,
        on -> {
          new Inbox(on, REPLY_TO, true);
          new Inbox(on, REPLY_TO, true);
        });
  }
}
