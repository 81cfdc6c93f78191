package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs a client program to its end. */
final class Program {
  /** Debian's own, which is the one that sees Debian's Python packages. */
  static final String PYTHON = "/usr/bin/python3";

  private Program() {}

  /** Returns what it printed, and fails unless it exits with 0. */
  static String run(String... command) throws IOException, InterruptedException {
    Path output = Files.createTempFile(Path.of("target"), "output-", ".txt");
    Path errors = Files.createTempFile(Path.of("target"), "errors-", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile());
    builder.environment().put("LC_ALL", "C.UTF-8");
    Process process = builder.start();
    process.getOutputStream().close();
    boolean ended = process.waitFor(2, TimeUnit.MINUTES);
    process.destroyForcibly();
    String printed = Files.readString(output);
    assertThat(ended && process.exitValue() == 0)
        .as("%s succeeds:%n%s%n%s", String.join(" ", command), printed, Files.readString(errors))
        .isTrue();
    return printed.strip();
  }
}
