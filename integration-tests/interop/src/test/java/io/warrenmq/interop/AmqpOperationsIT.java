package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An application of its own, with a user and tight limits, which is stopped and killed. */
@Tag("warren")
class AmqpOperationsIT extends AmqpScenario {
  private static WarrenApp app;

  @BeforeAll
  static void start() {
    app =
        new WarrenApp(
            "quarkus.warren.users.worker.password=sesame",
            "quarkus.warren.amqp.handshake-timeout=3s",
            "quarkus.warren.max-index-memory=4M",
            "quarkus.warren.queues.java-saw.backoff.initial=300ms",
            "quarkus.warren.queues.java-saw.backoff.jitter=0",
            "quarkus.warren.queues.java-saw.max-attempts=3",
            "quarkus.warren.queues.java-saw.visibility-timeout=2s");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Override
  String uri() {
    return app.amqpUri().replace("guest:guest", "worker:sesame");
  }

  @Test
  void onceThereIsAUserGuestIsRefusedAndSilenceTimesOut() throws Exception {
    ConnectionFactory guest = factory();
    guest.setUri(app.amqpUri());
    assertThatThrownBy(guest::newConnection).isInstanceOf(AuthenticationFailureException.class);
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.logIn("PLAIN", "\0worker\0sesame".getBytes(UTF_8));
      assertThat(client.rest()).isEmpty();
    }
  }

  @Test
  void whatWasConfirmedSurvivesAKillAndWhatWasTransientDoesNot() throws Exception {
    Map<String, Object> arguments = Map.of("x-max-priority", 5);
    String exchange = exchange("x-delayed-message", Map.of("x-delayed-type", "topic"));
    String queue = queue(arguments);
    channel.queueBind(queue, exchange, "#");
    channel.queueBind(queue, "amq.topic", "#");
    String passing = channel.queueDeclare(name(), false, false, false, null).getQueue();
    String exclusive = channel.queueDeclare(name(), true, true, false, null).getQueue();
    send(queue, "acked", "unacked");
    channel.basicAck(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
    channel.basicGet(queue, false);
    publish(exchange, "key", headers(Map.of("x-delay", 1_000)), "delayed");

    app.kill();
    app.start();
    open();

    awaitReady(queue, 2);
    GetResponse again = channel.basicGet(queue, true);
    assertThat(text(again.getBody())).isEqualTo("unacked");
    assertThat(again.getEnvelope().isRedeliver()).isTrue();
    publish(exchange, "key", headers(Map.of("x-delay", 3_600_000)), "still delays");
    publish("amq.topic", "key", PLAIN, "still bound");
    assertThat(drain(queue)).containsExactly("delayed", "still bound");
    channel.queueDeclare(queue, true, false, false, arguments);
    assertChannelError(406, on -> on.queueDeclare(queue, true, false, false, null));
    assertChannelError(404, on -> on.queueDeclarePassive(passing));
    assertChannelError(404, on -> on.queueDeclarePassive(exclusive));
  }

  @Test
  void aGracefulStopSaysSoKeepsTheAcksAndSpendsNoAttempt() throws Exception {
    String queue = queue(Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
    send(queue, "acked", "unacked");
    new Inbox(channel, queue, false).bodies(2);
    channel.basicAck(1, false);

    app.close();
    patiently().until(() -> !connection.isOpen());
    assertThat(connection.getCloseReason()).hasMessageContaining("reply-code=320");
    assertThat(app.log()).doesNotContain(" ERROR ");
    app.start();
    open();

    assertThat(drain(queue)).containsExactly("unacked");
  }

  @Test
  void theApplicationsQueueBacksOffLapsesAndDeadLettersByItsPolicy() throws Exception {
    send("to-java", "job");
    patiently()
        .ignoreExceptions()
        .until(() -> connection.createChannel().messageCount("java-saw") == 1);
    Channel worker = connection.createChannel();
    Inbox inbox = new Inbox(worker, "java-saw", false);
    long first = inbox.take().getEnvelope().getDeliveryTag();
    Instant nacked = Instant.now();
    worker.basicNack(first, false, true);
    inbox.take();
    assertThat(Instant.now()).isAfterOrEqualTo(nacked.plusMillis(300));
    patiently().until(() -> !worker.isOpen());
    assertThat(worker.getCloseReason()).hasMessageContainingAll("406", "timed out");
    channel.basicNack(awaitMessage("java-saw", false).getEnvelope().getDeliveryTag(), false, true);
    channel.queueDeclare("java-saw.dead", true, false, false, null);
    assertThat(
            awaitMessage("java-saw.dead", true).getProps().getHeaders().get("x-last-death-reason"))
        .hasToString("delivery_limit");
  }

  @Test
  void atABrokerLimitThePublisherIsBlockedUntilAConsumerHasMadeRoom() throws Exception {
    int count = 150_000;
    String queue = queue();
    BlockingQueue<String> notices = new LinkedBlockingQueue<>();
    Connection publishing = connect();
    publishing.addBlockedListener(reason -> notices.add("blocked"), () -> notices.add("unblocked"));
    Channel publisher = publishing.createChannel();
    publisher.confirmSelect();
    CompletableFuture<Throwable> failure =
        CompletableFuture.supplyAsync(
            () ->
                catchThrowable(
                    () -> {
                      for (int i = 0; i < count; i++) {
                        publisher.basicPublish(
                            "", queue, PLAIN, ByteBuffer.allocate(4).putInt(i).array());
                      }
                      publisher.waitForConfirmsOrDie();
                    }));
    assertThat(next(notices)).isEqualTo("blocked");
    assertThat(failure).isNotDone();
    assertThat(channel.messageCount(queue)).isLessThan(count);

    channel.queueDeclare(queue, true, false, false, null);
    Inbox inbox = new Inbox(channel, queue, true);
    for (int i = 0; i < count; i++) {
      assertThat(ByteBuffer.wrap(inbox.take().getBody()).getInt()).isEqualTo(i);
    }
    assertThat(failure.join()).isNull();
    assertThat(next(notices)).isEqualTo("unblocked");
  }
}
