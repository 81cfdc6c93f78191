package io.warrenmq.interop;

import static io.warrenmq.interop.AmqpSocket.fields;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AmqpConnectionIT extends AmqpScenario {
  @Test
  void theHandshakeOffersRabbitMqsLimitsAndExtensions() {
    assertThat(connection.getFrameMax()).isEqualTo(131_072);
    assertThat(connection.getChannelMax()).isEqualTo(2047);
    assertThat(connection.getHeartbeat()).isEqualTo(60);
    Map<?, ?> capabilities = (Map<?, ?>) connection.getServerProperties().get("capabilities");
    assertThat(
            List.of(
                "publisher_confirms",
                "basic.nack",
                "consumer_cancel_notify",
                "exchange_exchange_bindings",
                "connection.blocked",
                "consumer_priorities",
                "authentication_failure_close",
                "per_consumer_qos",
                "direct_reply_to"))
        .allMatch(name -> Boolean.TRUE.equals(capabilities.get(name)));
  }

  @Test
  void aWrongPasswordOrVirtualHostIsRefused() throws Exception {
    ConnectionFactory password = factory();
    password.setPassword("wrong");
    assertThatThrownBy(password::newConnection).isInstanceOf(AuthenticationFailureException.class);
    ConnectionFactory host = factory();
    host.setVirtualHost("elsewhere");
    assertThatThrownBy(host::newConnection).rootCause().hasMessageContaining("reply-code=530");
  }

  @Test
  void amqplainLogsInToo() throws Exception {
    byte[] guest = fields((byte) 'S', 5, "guest".getBytes(UTF_8));
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.logIn("AMQPLAIN", fields("LOGIN", guest, "PASSWORD", guest));
    }
  }

  @Test
  void anotherProtocolIsToldWhichOneIsSpoken() throws Exception {
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.write("GET / HT".getBytes(UTF_8));
      assertThat(client.rest()).hasSize(8).startsWith('A', 'M', 'Q', 'P');
    }
  }

  @Test
  void aClientMayNotRaiseTheLimits() throws Exception {
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.logIn("PLAIN", "\0guest\0guest".getBytes(UTF_8));
      client.method(0, 10, 31, (short) 2047, 1 << 20, (short) 0);
      client.method(0, 10, 40, "/", "", (byte) 0);
      // A close or nothing, but no open-ok.
      assertThat(client.rest()).doesNotContain(41);
    }
  }

  @Test
  void aSilentClientGetsHeartbeatsAndThenLosesItsMessagesToOthers() throws Exception {
    String queue = queue();
    try (AmqpSocket client = AmqpSocket.open(uri(), 1)) {
      client.consume(queue);
      assertThat(client.read().type()).isEqualTo(8);
      send(queue, "held");
      client.rest();
    }
    assertThat(awaitMessage(queue, true).getEnvelope().isRedeliver()).isTrue();
  }

  @Test
  void aClientThatDiesInMidMessagePublishesNothingAndLosesItsExclusiveQueue() throws Exception {
    String queue = queue();
    String exclusive = name();
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.method(1, 50, 10, (short) 0, exclusive, (byte) 4, 0);
      client.expect(50, 11);
      client.startPublish(1, queue, 10, new byte[2]);
      client.write(fields((byte) 3, (short) 1, 10, new byte[4]));
    }
    awaitDeleted(exclusive);
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void theContentOfTwoChannelsMayInterleave() throws Exception {
    String queue = queue();
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.method(2, 20, 10, "");
      client.startPublish(1, queue, 2, new byte[2]);
      client.startPublish(2, queue, 2, new byte[2]);
      for (char letter = 'a'; letter <= 'd'; letter++) {
        client.frame(3, 2 - letter % 2, new byte[] {(byte) letter});
      }
      awaitReady(queue, 2);
    }
    assertThat(drain(queue)).containsExactlyInAnyOrder("ac", "bd");
  }

  private interface Fault {
    void send(AmqpSocket client) throws IOException;
  }

  private void assertCloses(int code, Fault fault) throws IOException {
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      fault.send(client);
      assertThat(client.connectionCloseCode()).isEqualTo(code);
    }
  }

  @Test
  void aBrokenOrMisplacedFrameClosesTheConnectionWithItsCode() throws Exception {
    assertCloses(501, client -> client.write(fields((byte) 3, (short) 1, 1 << 30, (byte) 0)));
    assertCloses(501, client -> client.write(fields((byte) 8, (short) 0, 0, (byte) 0)));
    assertCloses(501, client -> client.frame(9, 1, new byte[0]));
    assertCloses(504, client -> client.method(5, 90, 10));
    assertCloses(505, client -> client.frame(3, 1, new byte[1]));
    assertCloses(
        505,
        client -> {
          client.method(1, 60, 40, (short) 0, "", "key", (byte) 0);
          client.method(1, 90, 10);
        });
    String queue = queue();
    assertCloses(
        530,
        client -> {
          for (int i = 0; i < 2; i++) {
            client.method(1, 60, 20, (short) 0, queue, "same tag", (byte) 8, 0);
          }
        });
  }

  @Test
  void theGreetingNamesTheProductAndVersionThatClientsGoBy() {
    assertThat(connection.getServerProperties().get("product")).hasToString("RabbitMQ");
    assertThat(connection.getServerProperties().get("version")).hasToString("4.2.5");
  }

  @Test
  void aClientMayStillWriteAfterTheAnswerToItsClose() throws Exception {
    String queue = queue();
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.method(0, 10, 50, (short) 200, "", (short) 0, (short) 0);
      client.expect(10, 51);
      for (int i = 0; i < 200; i++) {
        client.startPublish(1, queue, 0, fields((short) 0));
      }
    }
    assertThat(drain(queue)).isEmpty();
  }
}
