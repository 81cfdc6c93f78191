package io.warrenmq.observability;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warrenmq.observability.ExportedSpans.Exported;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The packaged application in a process of its own, seen through its endpoints. */
final class App implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Pattern LISTENING = Pattern.compile("Listening on: (http://\\S+)");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The {@code warren} check. */
  record Check(String status, Map<String, Object> data) {
    static final Check UP = new Check("UP", Map.of());
  }

  private final Process process;
  private final String address;

  App(Path directory, List<String> settings) throws IOException {
    Path log = Files.createTempFile(Path.of("target"), "app", ".log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-Dquarkus.warren.directory=" + directory));
    settings.forEach(setting -> command.add("-D" + setting));
    command.addAll(List.of("-jar", "target/quarkus-app/quarkus-run.jar"));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    eventually().until(() -> !process.isAlive() || LISTENING.matcher(Files.readString(log)).find());
    Matcher listening = LISTENING.matcher(Files.readString(log));
    assertThat(listening.find()).as(Files.readString(log)).isTrue();
    address = listening.group(1);
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(PATIENCE);
  }

  String post(String path, String... headers) throws Exception {
    HttpRequest.Builder request = request(path).POST(HttpRequest.BodyPublishers.noBody());
    return answer(headers.length == 0 ? request : request.headers(headers));
  }

  /** The kind is {@code live} or {@code ready}. */
  Check health(String kind) throws Exception {
    String health = answer(request("/q/health/" + kind));
    for (JsonNode check : JSON.readTree(health).get("checks")) {
      if (check.get("name").asText().equals("warren")) {
        return new Check(
            check.get("status").asText(),
            check.has("data")
                ? JSON.readerForMapOf(Object.class).readValue(check.get("data"))
                : Map.of());
      }
    }
    throw new AssertionError("No check is named warren: " + health);
  }

  /** Warren's samples, by their names and labels as Prometheus has them. */
  Map<String, Double> metrics() throws Exception {
    Map<String, Double> samples = new TreeMap<>();
    for (String line :
        answer(request("/q/metrics")).lines().filter(it -> it.startsWith("warren_")).toList()) {
      // No name here has a space, and an exemplar may follow the value.
      String[] fields = line.split(" ", -1);
      samples.put(fields[0], Double.valueOf(fields[1]));
    }
    return samples;
  }

  /** Waits for this many spans, and gives them in the order in which they ended. */
  List<Exported> spans(int count, Predicate<Exported> chosen) {
    return eventually()
        .until(
            () ->
                Stream.of(JSON.readValue(answer(request("/spans")), Exported[].class))
                    .filter(chosen)
                    .toList(),
            spans -> spans.size() == count);
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(address + path)).timeout(PATIENCE);
  }

  private static String answer(HttpRequest.Builder request) throws Exception {
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }

  @Override
  public void close() {
    process.destroy();
    eventually().until(() -> !process.isAlive());
  }
}
