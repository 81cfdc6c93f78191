package io.warrenmq.crash;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.harness.AppProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One run of this module's application. */
final class App extends AppProcess {
  static final String EMPTY = "ready=0 delayed=0 inFlight=0 dead=0";

  private App(Path home, List<String> command) {
    super(home, command);
  }

  /** Runs in {@code home} with its store below it. Each setting is a {@code key=value}. */
  static App start(Path home, String... settings) {
    return launch(
        home,
        java(
            Stream.concat(Stream.of("quarkus.warren.directory=store"), Stream.of(settings))
                .toArray(String[]::new)));
  }

  /** The same with these options of the JVM, which name its heap and its collector. */
  static App startWith(Path home, String... options) {
    return launch(home, java(List.of(options), "quarkus.warren.directory=store"));
  }

  static List<String> java(String... settings) {
    return java(List.of("-Xmx512m", "-XX:+UseSerialGC"), settings);
  }

  static App launch(Path home, List<String> command) {
    return new App(home, command);
  }

  List<String> browse(String queue, String state) {
    String reply = ask("browse " + queue + " " + state);
    assertThat(reply).doesNotStartWith("failed");
    return reply.isEmpty() ? List.of() : List.of(reply.split("\\|"));
  }

  void awaitStats(String queue, String expected) {
    patiently()
        .pollInterval(ofMillis(25))
        .untilAsserted(() -> assertThat(ask("stats " + queue)).isEqualTo(expected));
  }
}
