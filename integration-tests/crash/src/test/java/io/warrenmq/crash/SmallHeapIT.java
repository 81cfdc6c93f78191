package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Warren has accepted, it delivers in the same heap. */
class SmallHeapIT {
  /** With it, an {@code OutOfMemoryError} that a retry would hide fails the test too. */
  private static final String EXIT_ON_ERROR = "-XX:+ExitOnOutOfMemoryError";

  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
  void twelveChannelsDrainTheirLargeMessagesIn128Megabytes(String collector) {
    List<String> queues = IntStream.range(0, 12).mapToObj(i -> "large-" + i).toList();
    try (App app = App.startWith(home, "-Xmx128m", collector, EXIT_ON_ERROR)) {
      queues.forEach(queue -> app.run("pause " + queue, "large " + queue + " 3 " + (12 << 20)));
    }
    try (App app = App.startWith(home, "-Xmx128m", collector, EXIT_ON_ERROR)) {
      queues.forEach(queue -> app.run("resume " + queue));

      app.awaitEvents("handled", 36);

      assertThat(app.events("handled")).containsOnly("" + (12 << 20));
      queues.forEach(queue -> app.awaitStats(queue, App.EMPTY));
    }
  }

  @Test
  void concurrentConsumersHandleEveryLargeStringIn256Megabytes() {
    try (App app = App.startWith(home, "-Xmx256m", "-XX:+UseG1GC", EXIT_ON_ERROR)) {
      app.run("pause concurrent", "large concurrent 20 " + (15 << 20), "resume concurrent");

      app.awaitEvents("handled", 20);

      app.awaitStats("concurrent", App.EMPTY);
    }
  }

  @Test
  void aMessageTooLargeToDeliverInThisHeapIsRefused() {
    try (App app = App.startWith(home, "-Xmx96m", "-XX:+UseG1GC")) {
      assertThat(app.ask("large large-0 1 " + (15 << 20)))
          .contains("MessageTooLargeException", "quarkus.warren.max-message-size");
    }
  }
}
