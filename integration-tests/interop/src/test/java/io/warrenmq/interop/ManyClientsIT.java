package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What each client may cost is bounded. So is what they cost together. */
@Tag("warren")
class ManyClientsIT extends AmqpScenario {
  /** Together, their messages are more than the application's direct memory. */
  private static final int DEAF_CLIENTS = 36;

  private static final String LARGE = "x".repeat(16 << 20);

  private final WarrenApp app = WarrenApp.shared();
  private final int logged = app.log().length();
  private final List<AutoCloseable> clients = new ArrayList<>();

  @AfterEach
  void disconnect() throws Exception {
    for (AutoCloseable client : clients) {
      client.close();
    }
  }

  private AmqpSocket open(int heartbeatSeconds) throws Exception {
    AmqpSocket client = AmqpSocket.open(uri(), heartbeatSeconds);
    clients.add(client);
    return client;
  }

  private void assertUnharmed(String queue) throws Exception {
    assertThat(awaitMessage(queue, true).getBody().length).isEqualTo(LARGE.length());
    assertThat(app.log().substring(logged))
        .doesNotContain(" ERROR ", "OutOf")
        .contains("does not read");
  }

  @Test
  void respClientsThatNeverReadCannotUseUpTheMemoryTogether() throws Exception {
    String queue = queue();
    send(queue, LARGE);

    for (int i = 0; i < DEAF_CLIENTS; i++) {
      Socket deaf = new Socket(InetAddress.getLoopbackAddress(), app.respPort());
      clients.add(deaf);
      deaf.getOutputStream().write(("PEEK " + queue + " READY\r\nPING\r\n").getBytes(UTF_8));
      deaf.setSoTimeout((int) PATIENCE.toMillis());
      assertThat(deaf.getInputStream().read()).isEqualTo('*');
    }

    assertUnharmed(queue);
  }

  @Test
  void amqpClientsThatNeverReadCannotUseUpTheMemoryTogether() throws Exception {
    String exchange = exchange("fanout");
    List<String> queues = new ArrayList<>();
    while (queues.size() < DEAF_CLIENTS) {
      queues.add(boundQueue(exchange, ""));
    }
    publish(exchange, "", PLAIN, LARGE);

    for (String queue : queues) {
      AmqpSocket deaf = open(0);
      deaf.consume(queue);
      deaf.expect(60, 60);
    }

    // The first has lagged longest, so it has been closed and its message is back.
    assertUnharmed(queues.get(0));
  }

  @Test
  void aConnectionHasAtMostTenThousandConsumers() throws Exception {
    String queue = queue();
    AmqpSocket client = open(0);
    byte noWait = 8;

    for (int i = 1; i < 10_000; i++) {
      client.method(1, 60, 20, (short) 0, queue, "", noWait, 0);
    }
    client.consume(queue);
    client.method(1, 60, 20, (short) 0, queue, "", noWait, 0);

    assertThat(client.connectionCloseCode()).isEqualTo(530);
    patiently().until(() -> channel.consumerCount(queue) == 0);
  }

  @Test
  void aThousandIdleConsumersUseNoProcessorTime() throws Exception {
    String queue = queue();
    while (clients.size() < 1000) {
      open(60).consume(queue);
    }

    // The compiler may still be at work in the first seconds.
    patiently()
        .untilAsserted(
            () -> {
              Duration before = app.processorTime();
              Thread.sleep(1000);
              assertThat(app.processorTime().minus(before)).isLessThan(Duration.ofMillis(50));
            });
    assertThat(channel.consumerCount(queue)).isEqualTo(1000);
  }
}
