package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Delivery;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AmqpConsumingIT extends AmqpScenario {
  private static long tag(Delivery delivery) {
    return delivery.getEnvelope().getDeliveryTag();
  }

  @Test
  void consumersTakeTurns() throws Exception {
    String queue = queue();
    Inbox first = new Inbox(channel, queue, true);
    Inbox second = new Inbox(connect().createChannel(), queue, true);
    send(queue, "1", "2", "3", "4");
    assertThat(first.bodies(2)).containsExactly("1", "3");
    assertThat(second.bodies(2)).containsExactly("2", "4");
  }

  @Test
  void prefetchLimitsEachNewConsumer() throws Exception {
    String queue = queue();
    send(queue, "1", "2", "3", "4", "5", "6");
    channel.basicQos(2);
    Inbox first = new Inbox(channel, queue, false);
    assertThat(first.bodies(2)).containsExactly("1", "2");
    channel.basicQos(1);
    Inbox second = new Inbox(channel, queue, false);
    assertThat(second.bodies(1)).containsExactly("3");
    assertThat(channel.messageCount(queue)).isEqualTo(3);
    channel.basicAck(2, true);
    assertThat(first.bodies(2)).containsExactly("4", "5");
    second.assertQuiet();
    assertThat(channel.messageCount(queue)).isOne();
  }

  @Test
  void aGlobalPrefetchLimitsTheWholeChannelAndCanBeRaised() throws Exception {
    String one = queue();
    String other = queue();
    channel.basicQos(2, true);
    send(one, "1", "2");
    Inbox first = new Inbox(channel, one, false);
    first.bodies(2);
    Inbox second = new Inbox(channel, other, false);
    send(other, "3", "4");
    second.assertQuiet();
    channel.basicAck(1, false);
    assertThat(second.bodies(1)).containsExactly("3");
    second.assertQuiet();
    channel.basicQos(3, true);
    assertThat(second.bodies(1)).containsExactly("4");
  }

  @Test
  void withNoPrefetchAConsumerGetsEverythingUnacked() throws Exception {
    String queue = queue();
    for (int i = 0; i < 3_000; i++) {
      channel.basicPublish("", queue, PLAIN, new byte[8]);
    }
    Channel consumer = connection.createChannel();
    assertThat(new Inbox(consumer, queue, false).bodies(3_000)).hasSize(3_000);
    consumer.basicAck(0, true);
    consumer.close();
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void aConsumerMayHoldManyMegabytesUnackedAndGiveThemBackWhole() throws Exception {
    String queue = queue();
    List<String> bodies = IntStream.range(0, 80).mapToObj(i -> i + "x".repeat(1 << 19)).toList();
    send(queue, bodies.toArray(String[]::new));
    Inbox inbox = new Inbox(channel, queue, false);
    inbox.bodies(bodies.size());
    channel.basicNack(0, true, true);
    assertThat(inbox.bodies(bodies.size()).equals(bodies)).isTrue();
  }

  @Test
  void closingAChannelRequeuesItsUnackedMessagesInOrderAndMarksThem() throws Exception {
    String queue = queue();
    send(queue, "1", "2", "3", "4");
    Channel leaving = connection.createChannel();
    leaving.basicQos(3);
    Inbox inbox = new Inbox(leaving, queue, false);
    assertThat(inbox.take().getEnvelope().isRedeliver()).isFalse();
    inbox.bodies(2);
    leaving.basicCancel(inbox.tag);
    leaving.basicAck(2, false);
    assertThat(leaving.messageCount(queue)).isOne();
    leaving.close();
    awaitReady(queue, 3);
    Inbox again = new Inbox(channel, queue, true);
    assertThat(List.of(again.take(), again.take(), again.take()))
        .map(got -> text(got.getBody()) + " " + got.getEnvelope().isRedeliver())
        .containsExactly("1 true", "3 true", "4 false");
  }

  @Test
  void aNackRequeuesInPlaceOrDrops() throws Exception {
    String queue = queue();
    send(queue, "1", "2", "3", "4");
    for (int i = 0; i < 3; i++) {
      channel.basicGet(queue, false);
    }
    channel.basicReject(2, false);
    channel.basicNack(3, true, true);
    awaitReady(queue, 3);
    assertThat(drain(queue)).containsExactly("1", "3", "4");
  }

  @Test
  void aMessageCanBeRequeuedWithoutLimit() throws Exception {
    String queue = queue();
    send(queue, "again");
    Inbox inbox = new Inbox(channel, queue, false);
    for (int i = 0; i < 30; i++) {
      channel.basicReject(tag(inbox.take()), true);
    }
    assertThat(inbox.take().getEnvelope().isRedeliver()).isTrue();
  }

  @Test
  void recoverRedeliversWhatIsUnacked() throws Exception {
    String queue = queue();
    send(queue, "1", "2");
    channel.basicQos(2);
    Inbox inbox = new Inbox(channel, queue, false);
    inbox.bodies(2);
    channel.basicRecover();
    assertThat(inbox.bodies(2)).containsExactly("1", "2");
  }

  @Test
  void aTagThatIsUnknownOrSettledClosesTheChannel() throws Exception {
    String queue = queue();
    send(queue, "1", "2");
    assertThat(assertChannelError(406, on -> on.basicAck(7, false)))
        .isEqualTo("PRECONDITION_FAILED - unknown delivery tag 7");
    assertChannelError(406, on -> on.basicNack(7, true, true));
    assertChannelError(
        406, on -> on.basicAck(on.basicGet(queue, true).getEnvelope().getDeliveryTag(), false));
    assertChannelError(
        406,
        on -> {
          on.basicGet(queue, false);
          on.basicAck(1, false);
          on.basicAck(1, false);
        });
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void deletingAQueueCancelsItsConsumersAndALateAckIsHarmless() throws Exception {
    String queue = queue();
    send(queue, "1");
    Inbox inbox = new Inbox(channel, queue, false);
    long tag = tag(inbox.take());
    connect().createChannel().queueDelete(queue);
    assertThat(next(inbox.cancels)).isEqualTo(inbox.tag);
    channel.basicAck(tag, false);
    assertThat(drain(queue())).isEmpty();
  }

  @Test
  void anExclusiveConsumerIsTheOnlyOne() throws Exception {
    String queue = queue();
    String tag =
        channel.basicConsume(queue, true, "", false, true, null, new DefaultConsumer(channel));
    assertChannelError(403, on -> new Inbox(on, queue, true));
    channel.basicCancel(tag);
    new Inbox(channel, queue, true);
    assertChannelError(
        403, on -> on.basicConsume(queue, true, "", false, true, null, new DefaultConsumer(on)));
  }

  @Test
  void aSingleActiveConsumerGetsEverythingUntilItLeaves() throws Exception {
    String queue = queue(Map.of("x-single-active-consumer", true));
    Channel leaving = connection.createChannel();
    Inbox active = new Inbox(leaving, queue, false);
    Inbox waiting = new Inbox(channel, queue, true);
    send(queue, "1", "2");
    assertThat(active.bodies(2)).containsExactly("1", "2");
    leaving.basicAck(1, false);
    leaving.close();
    send(queue, "3");
    assertThat(waiting.bodies(2)).containsExactly("2", "3");
  }

  @Test
  void priorityCountsOnlyUpToTheQueuesMaximum() throws Exception {
    String plain = queue();
    String ranked = queue(Map.of("x-max-priority", 5));
    for (String queue : List.of(plain, ranked)) {
      for (int priority : new int[] {0, 3, 5, 200}) {
        publish("", queue, PLAIN.builder().priority(priority).build(), "p" + priority);
      }
    }
    assertThat(drain(plain)).containsExactly("p0", "p3", "p5", "p200");
    assertThat(drain(ranked)).containsExactly("p5", "p200", "p3", "p0");
  }

  @Test
  void whatTheProtocolForbidsClosesTheConnection() throws Exception {
    String queue = queue();

    assertConnectionError(540, on -> on.basicPublish("", queue, false, true, PLAIN, new byte[0]));
    assertConnectionError(540, on -> on.basicQos(1_000, 1, false));
    assertConnectionError(540, on -> on.basicRecover(false));
    assertConnectionError(540, on -> on.rpc(new AMQP.Channel.Flow.Builder().active(false).build()));
    assertConnectionError(504, on -> on.rpc(new AMQP.Channel.Open.Builder().build()));
  }

  @Test
  void aConsumerGetsOnlyWhatNoneOfAHigherPriorityHasRoomFor() throws Exception {
    String queue = queue();
    Channel working = connection.createChannel();
    working.basicQos(2);
    Inbox low = new Inbox(working, queue, false, Map.of("x-priority", -1));
    Inbox usual = new Inbox(working, queue, false);
    Inbox high = new Inbox(working, queue, false, Map.of("x-priority", 10));

    send(queue, "1", "2", "3", "4", "5");

    assertThat(high.bodies(2)).containsExactly("1", "2");
    assertThat(usual.bodies(2)).containsExactly("3", "4");
    assertThat(low.bodies(1)).containsExactly("5");
    assertChannelError(406, on -> new Inbox(on, queue, false, Map.of("x-priority", "high")));
  }

  @Test
  void theSingleActiveConsumerIsSucceededByTheOneOfHighestPriority() throws Exception {
    String queue = queue(Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
    Inbox first = new Inbox(channel, queue, false, Map.of("x-priority", 9));
    new Inbox(channel, queue, false);
    Inbox high = new Inbox(channel, queue, false, Map.of("x-priority", 5));

    channel.basicCancel(first.tag);
    send(queue, "job");

    assertThat(high.bodies(1)).containsExactly("job");
  }

  /** RabbitMQ does the same for the first queue, but looks only once a minute. */
  @Test
  @Tag("warren")
  void aConsumerTimeoutClosesTheChannelAndGivesTheMessageBack() throws Exception {
    Map<String, Object> timeout = Map.of("x-consumer-timeout", 200);
    String declaredAgain = queue();
    channel.queueDeclare(declaredAgain, true, false, false, timeout);
    for (String queue : List.of(queue(timeout), declaredAgain)) {
      channel.queueDeclare(queue, true, false, false, null);
      send(queue, "slow");
      Channel slow = connection.createChannel();
      new Inbox(slow, queue, false).take();

      patiently().until(() -> !slow.isOpen());

      assertThat(slow.getCloseReason()).hasMessageContainingAll("406", "timed out");
      assertThat(awaitMessage(queue, true).getEnvelope().isRedeliver()).isTrue();
    }
    assertChannelError(
        406, on -> on.queueDeclare(name(), true, false, false, Map.of("x-consumer-timeout", "1m")));
  }
}
