package io.warrenmq.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The connector's pipelined trial in the application as built with Micrometer and scraped each
 * second, beside the one without. They take turns, since single runs differ by more than the goal.
 */
final class MetricsSuite {
  private static final String METERED_APP =
      "integration-tests/benchmarks/target/metered/quarkus-run.jar";
  private static final String PLAIN_APP =
      "integration-tests/benchmarks/target/quarkus-app/quarkus-run.jar";
  private static final String TRIAL = "connector, pipelined";
  private static final int TURNS = 5;

  private MetricsSuite() {}

  static Suite suite() {
    Trial both = Trial.of("metrics on and off", MetricsSuite::takeTurns);
    Row row =
        Row.of(TRIAL + ", with metrics", "msg/s", both.figure("on"))
            .beside("without", both.figure("off"))
            .atLeast(0.95);
    return new Suite("metrics", List.of(row));
  }

  private static void takeTurns(Path directory, Trial.Figures figures) throws Exception {
    double[] on = new double[TURNS];
    double[] off = new double[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
      on[turn] = rate(METERED_APP, true, directory);
      off[turn] = rate(PLAIN_APP, false, directory);
    }
    System.out.println("on " + Arrays.toString(on) + ", off " + Arrays.toString(off));
    figures.put("on", median(on));
    figures.put("off", median(off));
  }

  private static double median(double[] rates) {
    return Arrays.stream(rates).sorted().toArray()[rates.length / 2];
  }

  private static double rate(String app, boolean scraped, Path parent) throws Exception {
    Path directory = Files.createTempDirectory(parent, "turn");
    Path log = directory.resolve("log");
    int port = freePort();
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx4g",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-Dquarkus.warren.directory=" + directory.resolve("warren"),
                "-jar",
                app,
                TRIAL,
                "0",
                directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    HttpClient client = HttpClient.newHttpClient();
    boolean metered = false;
    while (!process.waitFor(1, TimeUnit.SECONDS)) {
      metered |= scraped && scrape(client, port).contains("warren_messages_acked_total");
    }
    Map<String, Double> figures = new HashMap<>();
    Files.readAllLines(log).forEach(line -> StageRunner.parse(line, figures::put));
    if (metered != scraped) {
      throw new IllegalStateException("No scrape had Warren's meters: " + Files.readString(log));
    }
    return requireNonNull(figures.get(Trial.RESULT), Files.readString(log));
  }

  /** Empty while the application starts or stops. */
  private static String scrape(HttpClient client, int port) throws InterruptedException {
    URI metrics = URI.create("http://127.0.0.1:" + port + "/q/metrics");
    try {
      return client
          .send(HttpRequest.newBuilder(metrics).build(), HttpResponse.BodyHandlers.ofString())
          .body();
    } catch (IOException notListening) {
      return "";
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
