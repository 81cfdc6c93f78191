package io.warrenmq.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Redis server on loopback that syncs every write. */
final class Redis implements AutoCloseable {
  static final @Nullable String PROGRAM = System.getenv("REDIS_SERVER");
  static final String HOST = "127.0.0.1";

  final int port;
  private final Process process;

  Redis(Path directory) throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> command = new ArrayList<>();
    command.add(requireNonNull(PROGRAM));
    command.addAll(List.of("--bind", HOST, "--port", Integer.toString(port)));
    command.addAll(List.of("--dir", directory.toString(), "--save", ""));
    command.addAll(List.of("--appendonly", "yes", "--appendfsync", "always"));
    // A rewrite would take a core from it, to copy entries that are acked.
    command.addAll(List.of("--auto-aof-rewrite-percentage", "0"));
    Path log = directory.resolve("redis.log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    while (!Files.readString(log).contains("Ready to accept connections")) {
      if (!process.isAlive()) {
        throw new IOException("Redis did not start:\n" + Files.readString(log));
      }
      Thread.sleep(20);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
