package io.warrenmq.deployment.resp;

import static org.awaitility.Awaitility.await;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.runtime.Listeners;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A test of an application with the RESP listener on a free port. */
abstract class RespApp extends FrozenApp {
  @Inject Listeners listeners;

  private final List<Client> clients = new ArrayList<>();

  static QuarkusUnitTest listening(String settings, Class<?>... beans) {
    return app(
        "resp.enabled=true\nresp.port=0\n" + settings,
        Stream.concat(Stream.of(beans), Stream.of(Client.class)).toArray(Class<?>[]::new));
  }

  static ConditionFactory eventually() {
    return await().pollInSameThread().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE);
  }

  int port() {
    return listeners.port("resp");
  }

  Client connect() throws IOException {
    return keep(new Client(port()));
  }

  Client keep(Client client) {
    clients.add(client);
    return client;
  }

  void awaitWaiters(String queue, int count) {
    eventually().until(() -> done(warren.queue(queue).stats()).consumers() == count);
  }

  @AfterEach
  void disconnect() throws IOException {
    for (Client client : clients) {
      client.close();
    }
    clients.clear();
  }
}
