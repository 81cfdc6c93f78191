package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The packaged application as a process of its own, with both listeners on loopback. */
final class WarrenApp implements AutoCloseable {
  private static WarrenApp shared;

  private final Path home;
  private final List<String> settings;

  private Process process;

  /** Each setting is {@code name=value}. */
  WarrenApp(String... settings) {
    this.settings = List.of(settings);
    try {
      home = Files.createTempDirectory(Path.of("target"), "app-").toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    start();
  }

  /** One application for all the tests that neither stop it nor need settings of their own. */
  static synchronized WarrenApp shared() {
    if (shared == null) {
      shared = new WarrenApp("quarkus.warren.amqp.delay-header=delay");
    }
    return shared;
  }

  int amqpPort() {
    return port("AMQP");
  }

  int respPort() {
    return port("RESP");
  }

  private int port(String protocol) {
    Pattern line = Pattern.compile("listens for " + protocol + " on [0-9.]+:([0-9]+)");
    return Integer.parseInt(line.matcher(log()).results().findFirst().orElseThrow().group(1));
  }

  Duration processorTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  String amqpUri() {
    return "amqp://guest:guest@127.0.0.1:" + amqpPort();
  }

  /** Starts it, or starts it again on the same data. Each start has new ports. */
  void start() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"));
    command.add("-Dquarkus.warren.directory=" + home.resolve("data"));
    command.add("-Dquarkus.warren.amqp.enabled=true");
    command.add("-Dquarkus.warren.amqp.port=0");
    command.add("-Dquarkus.warren.resp.enabled=true");
    command.add("-Dquarkus.warren.resp.port=0");
    settings.forEach(setting -> command.add("-D" + setting));
    command.addAll(List.of("-jar", "target/quarkus-app/quarkus-run.jar"));
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(home.resolve("log").toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !process.isAlive() || log().contains("Installed features"));
    if (!process.isAlive()) {
      throw new IllegalStateException("The application did not start:\n" + log());
    }
  }

  /** What it has written since its last start. */
  String log() {
    try {
      return new String(Files.readAllBytes(home.resolve("log")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As {@code kill -9}. */
  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  /** A graceful stop. */
  @Override
  public void close() {
    process.destroy();
    await().atMost(Duration.ofMinutes(1)).until(() -> !process.isAlive());
  }
}
