package io.warrenmq.it.reactive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A PostgreSQL server that lives as long as the application under test. */
public class PostgresServer implements QuarkusTestResourceLifecycleManager {
  private Path directory;

  @Override
  public Map<String, String> start() {
    try {
      directory = Files.createTempDirectory("warren-postgresql");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Map.of("quarkus.datasource.reactive.url", run("start"));
  }

  @Override
  public void stop() {
    run("stop");
  }

  private String run(String command) {
    try {
      Process script =
          new ProcessBuilder(System.getProperty("postgresql.script"), command, directory.toString())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      String output = new String(script.getInputStream().readAllBytes(), UTF_8).strip();
      if (script.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("PostgreSQL did not " + command);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
