package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * A connection to the server under test: Warren, or the RabbitMQ that {@code interop.rabbitmq}
 * names. RabbitMQ is the reference, so a test without the tag "warren" must pass on both.
 */
@Timeout(180)
abstract class AmqpScenario {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final BasicProperties PLAIN = new BasicProperties();

  Connection connection;
  Channel channel;

  private final List<Connection> connections = new ArrayList<>();

  static String serverUri() {
    String rabbitmq = System.getProperty("interop.rabbitmq");
    return rabbitmq != null ? rabbitmq : WarrenApp.shared().amqpUri();
  }

  String uri() {
    return serverUri();
  }

  @BeforeEach
  void open() throws Exception {
    connection = connect();
    channel = connection.createChannel();
    channel.confirmSelect();
  }

  @AfterEach
  void closeConnections() {
    connections.forEach(each -> each.abort(5_000));
  }

  ConnectionFactory factory() throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(uri());
    factory.setAutomaticRecoveryEnabled(false);
    return factory;
  }

  Connection connect() throws Exception {
    Connection opened = factory().newConnection();
    connections.add(opened);
    return opened;
  }

  static String name() {
    return "test-" + UUID.randomUUID();
  }

  String queue() throws IOException {
    return queue(Map.of());
  }

  String queue(Map<String, Object> arguments) throws IOException {
    return channel.queueDeclare(name(), true, false, false, arguments).getQueue();
  }

  String exchange(String type) throws IOException {
    return exchange(type, Map.of());
  }

  String exchange(String type, Map<String, Object> arguments) throws IOException {
    String name = name();
    channel.exchangeDeclare(name, type, true, false, arguments);
    return name;
  }

  String boundQueue(String exchange, String key) throws IOException {
    String queue = queue();
    channel.queueBind(queue, exchange, key);
    return queue;
  }

  static BasicProperties headers(Map<String, Object> headers) {
    return PLAIN.builder().headers(headers).build();
  }

  /** Returns once the server has confirmed it. */
  void publish(String exchange, String key, BasicProperties properties, String body)
      throws Exception {
    channel.basicPublish(exchange, key, properties, body.getBytes(UTF_8));
    assertThat(channel.waitForConfirms(PATIENCE.toMillis())).as("confirmed").isTrue();
  }

  void send(String queue, String... bodies) throws Exception {
    for (String body : bodies) {
      publish("", queue, PLAIN, body);
    }
  }

  /** Takes all that the queue holds now. */
  List<String> drain(String queue) throws IOException {
    List<String> bodies = new ArrayList<>();
    for (GetResponse got; (got = channel.basicGet(queue, true)) != null; ) {
      bodies.add(text(got.getBody()));
    }
    return bodies;
  }

  GetResponse awaitMessage(String queue, boolean autoAck) {
    return patiently().until(() -> channel.basicGet(queue, autoAck), Objects::nonNull);
  }

  void awaitReady(String queue, long count) {
    patiently().untilAsserted(() -> assertThat(channel.messageCount(queue)).isEqualTo(count));
  }

  void awaitDeleted(String queue) {
    patiently().untilAsserted(() -> assertChannelError(404, on -> on.queueDeclarePassive(queue)));
  }

  static ConditionFactory patiently() {
    return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(10, MILLISECONDS);
  }

  static String text(byte[] body) {
    return new String(body, UTF_8);
  }

  static <T> T next(BlockingQueue<T> events) throws InterruptedException {
    T event = events.poll(PATIENCE.toMillis(), MILLISECONDS);
    assertThat(event).as("the next event").isNotNull();
    return event;
  }

  /** A consumer, and what it has been sent. */
  static final class Inbox {
    final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    final BlockingQueue<String> cancels = new LinkedBlockingQueue<>();
    final String tag;

    Inbox(Channel channel, String queue, boolean autoAck) throws IOException {
      this(channel, queue, autoAck, Map.of());
    }

    Inbox(Channel channel, String queue, boolean autoAck, Map<String, Object> arguments)
        throws IOException {
      tag =
          channel.basicConsume(
              queue, autoAck, arguments, (t, got) -> deliveries.add(got), cancels::add);
    }

    Delivery take() throws InterruptedException {
      return next(deliveries);
    }

    List<String> bodies(int count) throws InterruptedException {
      List<String> bodies = new ArrayList<>();
      while (bodies.size() < count) {
        bodies.add(text(take().getBody()));
      }
      return bodies;
    }

    void assertQuiet() throws InterruptedException {
      assertThat(deliveries.poll(150, MILLISECONDS)).isNull();
    }
  }

  interface Misuse {
    void on(Channel channel) throws Exception;
  }

  /** Returns the server's reason. The connection must live on. */
  String assertChannelError(int code, Misuse misuse) throws Exception {
    AMQP.Channel.Close close = (AMQP.Channel.Close) refusal(connection, misuse);
    assertThat(close.getReplyCode()).as(close.getReplyText()).isEqualTo(code);
    return close.getReplyText();
  }

  void assertConnectionError(int code, Misuse misuse) throws Exception {
    AMQP.Connection.Close close = (AMQP.Connection.Close) refusal(connect(), misuse);
    assertThat(close.getReplyCode()).as(close.getReplyText()).isEqualTo(code);
  }

  private static Object refusal(Connection connection, Misuse misuse) throws Exception {
    Channel victim = connection.createChannel();
    Throwable thrown =
        catchThrowable(
            () -> {
              misuse.on(victim);
              // A round trip, which fails if the misuse had no reply of its own to fail.
              victim.exchangeDeclarePassive("amq.direct");
            });
    assertThat(thrown).as("a refusal").isNotNull();
    assertThat(victim.getCloseReason()).as("the reason behind %s", thrown).isNotNull();
    return victim.getCloseReason().getReason();
  }
}
