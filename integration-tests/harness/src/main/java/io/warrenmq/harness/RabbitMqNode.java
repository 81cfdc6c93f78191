package io.warrenmq.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** A throwaway RabbitMQ, run by the script that the property {@code rabbitmq.script} names. */
public final class RabbitMqNode implements AutoCloseable {
  private final String directory =
      Path.of("target", "rabbitmq-" + UUID.randomUUID()).toAbsolutePath().toString();

  /** Returns the settings that make it an application's back end. */
  public List<String> start() {
    return List.of(
        "quarkus.warren.backend=rabbitmq",
        "quarkus.warren.rabbitmq.uris=" + script("start", directory));
  }

  /** The messages in all queues together. RabbitMQ's counts lag by a few seconds. */
  public long messages() {
    return script("ctl", directory, "1", "list_queues", "--silent", "messages")
        .lines()
        .filter(count -> !count.isBlank())
        .mapToLong(count -> Long.parseLong(count.strip()))
        .sum();
  }

  public void kill() {
    script("kill", directory, "1");
  }

  public void revive() {
    script("revive", directory, "1");
  }

  @Override
  public void close() {
    script("stop", directory);
  }

  private static String script(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(System.getProperty("rabbitmq.script"));
    command.command().addAll(List.of(arguments));
    try {
      Path output = Files.createTempFile(Path.of("target"), "rabbitmq", ".out");
      Path errors = Path.of(output + ".errors");
      Process run = command.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
      assertThat(run.onExit().join().exitValue()).as(Files.readString(errors)).isZero();
      return Files.readString(output).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
