package io.warrenmq.faults;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.harness.AppProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionTimeoutException;

/** One run of this module's application, which has started when the constructor returns. */
final class App extends AppProcess {
  private static final int EXIT_BY_SIGTERM = 143;
  private static final Pattern LISTENING = Pattern.compile("Listening on: (http://\\S+)");

  /** Far more than a lease and a retry take, even on a loaded machine. */
  private static final Duration STANDSTILL = Duration.ofSeconds(30);

  private static final Duration ENDLESS = Duration.ofMinutes(5);

  /** Its store and its database are in {@code home}. */
  App(Path home, List<String> options, String... settings) {
    super(home, java(options, settings));
    try {
      until("its start", () -> LISTENING.matcher(log()).find());
    } catch (AssertionError e) {
      kill();
      throw e;
    }
  }

  CompletableFuture<String> get(String path) {
    String address = LISTENING.matcher(log()).results().findFirst().orElseThrow().group(1);
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .build()
        .sendAsync(
            HttpRequest.newBuilder(URI.create(address + path))
                .timeout(Duration.ofMinutes(2))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .thenApply(HttpResponse::body);
  }

  List<String> list(String command) {
    String reply = ask(command);
    assertThat(reply).as(command).doesNotStartWith("failed");
    return reply.isEmpty() ? List.of() : List.of(reply.split(" ", -1));
  }

  int number(String command) {
    return Integer.parseInt(ask(command));
  }

  /** Waits until no queue has work to do, for as long as the counts of any queue change. */
  void awaitNoBacklog() {
    String backlog = ask("backlog");
    long start = System.nanoTime();
    while (!backlog.isEmpty()) {
      if (System.nanoTime() - start > ENDLESS.toNanos()) {
        throw new AssertionError("The work never ends: " + backlog + "\n" + log());
      }
      String last = backlog;
      try {
        backlog =
            patiently()
                .atMost(STANDSTILL)
                .pollInterval(ofMillis(50))
                .until(() -> ask("backlog"), now -> !now.equals(last));
      } catch (ConditionTimeoutException e) {
        throw new AssertionError(
            "Standing still with liveness %s: %s\n%s".formatted(ask("liveness"), last, log()), e);
      }
    }
  }

  /** Sends SIGTERM, which must end the process. */
  void stop() {
    terminate();
    assertThat(awaitExit()).as(this::log).isEqualTo(EXIT_BY_SIGTERM);
  }
}
