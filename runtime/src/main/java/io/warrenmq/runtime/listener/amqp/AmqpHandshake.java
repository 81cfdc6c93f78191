package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import com.rabbitmq.client.LongString;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.FrameWriter;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The login and negotiation up to {@code connection.open}, and the values agreed. */
final class AmqpHandshake {
  private static final int MAX_FRAME_BYTES = 131_072;
  private static final int MIN_FRAME_BYTES = 4096;
  private static final int MAX_CHANNEL = 2047;
  private static final int HEARTBEAT_SECONDS = 60;
  private static final String GUEST = "guest";
  private static final Map<String, Boolean> CAPABILITIES =
      Stream.of(
              "publisher_confirms",
              "exchange_exchange_bindings",
              "basic.nack",
              "consumer_cancel_notify",
              "connection.blocked",
              "consumer_priorities",
              "authentication_failure_close",
              "per_consumer_qos",
              "direct_reply_to")
          .collect(Collectors.toMap(name -> name, name -> true));

  /**
   * Clients choose their behaviour by the product and the version, so those name the server that
   * the tests compare Warren with. Celery, for one, raises its prefetch in a way that works only if
   * they match the server's rules for {@code basic.qos}.
   */
  private static final Map<String, Object> SERVER =
      Map.ofEntries(
          entry("product", "RabbitMQ"),
          entry("version", "4.2.5"),
          entry(
              "information",
              "This is Warren, which answers clients as that version of RabbitMQ does"),
          entry("cluster_name", "warren"),
          entry("platform", "Java"),
          entry("capabilities", CAPABILITIES));

  private final Connection connection;
  private final AmqpSocketHandler socket;
  private Method expected = Method.CONNECTION_START_OK;
  private Map<?, ?> capabilities = Map.of();
  private String user = "";
  private int maxChannel;

  AmqpHandshake(Connection connection, AmqpSocketHandler socket) {
    this.connection = connection;
    this.socket = socket;
  }

  String user() {
    return user;
  }

  int maxChannel() {
    return maxChannel;
  }

  boolean clientUnderstands(String capability) {
    return Boolean.TRUE.equals(capabilities.get(capability));
  }

  void start() {
    FrameWriter start = socket.out.method(0, Method.CONNECTION_START).octet(0).octet(9);
    start.table(SERVER).longString("PLAIN AMQPLAIN").longString("en_US").end();
  }

  /** Returns whether this method has completed the handshake. */
  boolean accept(Method method, Fields in) {
    if (method != expected) {
      throw ReplyCode.COMMAND_INVALID.error("expected %s, and got %s", expected, method);
    }
    switch (method) {
      case CONNECTION_START_OK -> logIn(in);
      case CONNECTION_TUNE_OK -> tune(in);
      default -> open(in);
    }
    return method == Method.CONNECTION_OPEN;
  }

  private void logIn(Fields in) {
    if (in.table().toMap().get("capabilities") instanceof Map<?, ?> offered) {
      capabilities = offered;
    }
    String mechanism = in.shortString();
    byte[] response = in.longString();
    boolean accepted =
        switch (mechanism) {
          case "PLAIN" -> acceptPlain(response);
          case "AMQPLAIN" -> acceptTable(Table.parse(response).toMap());
          default -> false;
        };
    if (!accepted) {
      throw ReplyCode.ACCESS_REFUSED.error(
          "Login was refused using authentication mechanism %s", mechanism);
    }
    FrameWriter tune = socket.out.method(0, Method.CONNECTION_TUNE);
    tune.shortInt(MAX_CHANNEL).longInt(MAX_FRAME_BYTES).shortInt(HEARTBEAT_SECONDS).end();
    expected = Method.CONNECTION_TUNE_OK;
  }

  /** SASL PLAIN: an authorization identity (ignored), user and password, separated by NULs. */
  private boolean acceptPlain(byte[] response) {
    String[] parts = new String(response, UTF_8).split("\0", 3);
    return parts.length == 3 && acceptUser(parts[1], parts[2]);
  }

  private boolean acceptTable(Map<String, Object> response) {
    return response.get("LOGIN") instanceof LongString name
        && response.get("PASSWORD") instanceof LongString password
        && acceptUser(name.toString(), password.toString());
  }

  private boolean acceptUser(String name, String password) {
    user = name;
    return connection.needsLogin()
        ? connection.login(name, password.getBytes(UTF_8))
        : name.equals(GUEST) && password.equals(GUEST);
  }

  private void tune(Fields in) {
    maxChannel = negotiate("channel_max", in.shortInt(), 1, MAX_CHANNEL);
    int frameBytes = negotiate("frame_max", in.longInt(), MIN_FRAME_BYTES, MAX_FRAME_BYTES);
    socket.tune(frameBytes, in.shortInt());
    expected = Method.CONNECTION_OPEN;
  }

  /** Zero means that the client has no limit of its own. */
  private static int negotiate(String name, long requested, int least, int most) {
    if (requested != 0 && (requested < least || requested > most)) {
      throw ReplyCode.NOT_ALLOWED.error(
          "%s is %d; it must be from %d to %d", name, requested, least, most);
    }
    return requested == 0 ? most : (int) requested;
  }

  private void open(Fields in) {
    String host = in.shortString();
    if (!host.equals("/")) {
      throw ReplyCode.NOT_ALLOWED.error("vhost %s not found; the only one is '/'", quote(host));
    }
    connection.established();
    socket.out.method(0, Method.CONNECTION_OPEN_OK).shortString("").end();
  }
}
