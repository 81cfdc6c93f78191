package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The packaged {@link Shop} in a process of its own. */
final class Instance implements AutoCloseable {
  private final Process process;
  private final Thread reader;
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  /**
   * Each setting is a -X option or {@code key=value}, where a key that begins with a dot is
   * Warren's.
   */
  Instance(String queue, String... settings) {
    this(Path.of("."), Stream.concat(Stream.of("queue=" + queue), Stream.of(settings)).toList());
  }

  /** The application that another module has packaged. */
  Instance(Path module, List<String> settings) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    settings.forEach(it -> command.add(option(it)));
    command.addAll(List.of("-jar", module + "/target/quarkus-app/quarkus-run.jar"));
    try {
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(lines::add));
    reader.start();
  }

  private static String option(String setting) {
    if (setting.startsWith("-X")) {
      return setting;
    }
    return (setting.startsWith(".") ? "-Dquarkus.warren" : "-D") + setting;
  }

  static Instance on(List<String> uris, String queue, String... settings) {
    var backend = Stream.of(".backend=rabbitmq", ".rabbitmq.uris=" + String.join(", ", uris));
    return new Instance(queue, Stream.concat(backend, Stream.of(settings)).toArray(String[]::new));
  }

  Instance ready() {
    BackendFixture.await().until(() -> !events("ready").isEmpty() || hasEnded());
    assertThat(events("ready")).as(this::log).isNotEmpty();
    return this;
  }

  void tell(String command) {
    new PrintStream(process.getOutputStream(), true, UTF_8).println(command);
  }

  /** The details of each event of that kind. */
  List<String> events(String kind) {
    String prefix = "@" + kind + " ";
    return lines.stream()
        .filter(it -> it.startsWith(prefix))
        .map(it -> it.substring(prefix.length()))
        .toList();
  }

  Set<String> handled() {
    return events("handled").stream().map(it -> it.split(" ", -1)[0]).collect(Collectors.toSet());
  }

  String log() {
    return lines.stream().filter(it -> !it.startsWith("@")).collect(Collectors.joining("\n"));
  }

  boolean hasEnded() {
    return !reader.isAlive();
  }

  String failedStart() {
    BackendFixture.await().until(() -> hasEnded() || !events("ready").isEmpty());
    assertThat(events("ready")).as(this::log).isEmpty();
    return log();
  }

  void stop() throws IOException {
    process.getOutputStream().close();
    BackendFixture.await().until(this::hasEnded);
  }

  /** As kill -9. What the process had printed is still read. */
  void kill() {
    process.toHandle().destroyForcibly();
    BackendFixture.await().until(this::hasEnded);
  }

  @Override
  public void close() {
    kill();
  }
}
