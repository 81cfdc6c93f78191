package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("warren")
class AmqpTlsIT extends AmqpScenario {
  private static final String PASSWORD = "for-this-test";

  private static Path keys;
  private static WarrenApp app;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    keys = directory.resolve("keys.p12");
    Program.run(
        Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-dname",
        "CN=warren",
        "-ext",
        "san=ip:127.0.0.1",
        "-keystore",
        keys.toString(),
        "-storepass",
        PASSWORD);
    app =
        new WarrenApp(
            "quarkus.warren.amqp.tls-configuration-name=queues",
            "quarkus.tls.queues.key-store.p12.path=" + keys,
            "quarkus.tls.queues.key-store.p12.password=" + PASSWORD);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Override
  String uri() {
    return app.amqpUri();
  }

  @Override
  ConnectionFactory factory() throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    ConnectionFactory factory = super.factory();
    factory.useSslProtocol(context);
    factory.enableHostnameVerification();
    return factory;
  }

  @Test
  void largeMessagesPassOverTlsAndAPlainClientIsTurnedAway() throws Exception {
    String queue = queue();
    List<String> bodies = IntStream.range(0, 10).mapToObj(i -> i + "x".repeat(1 << 20)).toList();
    send(queue, bodies.toArray(String[]::new));
    assertThat(new Inbox(channel, queue, true).bodies(bodies.size()).equals(bodies)).isTrue();
    assertThatThrownBy(super.factory()::newConnection).isInstanceOf(IOException.class);
    assertThat(app.log()).doesNotContain(" ERROR ");
  }
}
