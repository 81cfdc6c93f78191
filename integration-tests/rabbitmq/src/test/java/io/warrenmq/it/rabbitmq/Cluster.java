package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Real RabbitMQ nodes on loopback, run by {@code .ci/rabbitmq}. */
final class Cluster implements AutoCloseable {
  /** RabbitMQ saves its list of quorum queues twice a second, and a kill loses any newer one. */
  static final Duration UNTIL_A_QUEUE_IS_SAVED = Duration.ofMillis(1500);

  private static Cluster shared;

  private final Path directory;
  private final Map<String, String> environment;
  private final List<String> uris;

  private Cluster(Path directory, int nodes, Map<String, String> environment) {
    this.directory = directory;
    this.environment = environment;
    this.uris = List.of(script("start", "" + nodes).strip().split(",", -1));
  }

  static Cluster start(int nodes) {
    return new Cluster(newDirectory().resolve("nodes"), nodes, Map.of());
  }

  static Cluster ofVersion(String version) {
    return new Cluster(
        newDirectory().resolve("nodes"),
        1,
        Map.of("WARREN_RABBITMQ_VERSION", version, "WARREN_RABBITMQ_HOME", ""));
  }

  /** One node for all tests, with TLS for the name localhost. A test leaves it running. */
  static synchronized Cluster shared() {
    if (shared == null) {
      Path home = newDirectory();
      makeCertificate(home);
      shared =
          new Cluster(
              home.resolve("nodes"),
              1,
              Map.of("TLS_CERT", home + "/cert.pem", "TLS_KEY", home + "/key.pem"));
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  private static Path newDirectory() {
    try {
      return Files.createTempDirectory(Path.of("target").toAbsolutePath(), "rabbitmq");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void makeCertificate(Path home) {
    String command =
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
            + " -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem";
    run(new ProcessBuilder(command.split(" ", -1)).directory(home.toFile()));
  }

  List<String> uris() {
    return uris;
  }

  int port() {
    return URI.create(uris.get(0)).getPort();
  }

  int tlsPort() {
    return port() + 2;
  }

  Path certificate() {
    return directory.resolveSibling("cert.pem");
  }

  /** Another program's connection. */
  Connection connect() throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(uris.get(0));
    factory.setAutomaticRecoveryEnabled(false);
    return factory.newConnection();
  }

  void kill(int node) {
    script("kill", "" + node);
  }

  void revive(int node) {
    script("revive", "" + node);
  }

  /** Runs rabbitmqctl on the first node. */
  String ctl(String arguments) {
    return script("ctl", ("1 --silent " + arguments).split(" ", -1));
  }

  @Override
  public void close() {
    script("stop");
  }

  private String script(String command, String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(System.getProperty("rabbitmq.script"), command, directory.toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().putAll(environment);
    return run(builder);
  }

  private static String run(ProcessBuilder builder) {
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue())
          .as("%s: %s", builder.command(), errors)
          .isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
