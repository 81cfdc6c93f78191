package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionIT {
  private static final int ROUNDS = 6;
  private static final long GARBAGE_BYTES = 100 << 20;
  private static final int NUMBERS_A_ROUND = 4_000;

  @TempDir Path home;

  @Test
  void aKillDuringCompactionLosesNoTimerAndBringsNoneBack() throws InterruptedException {
    Moments moments = new Moments();
    List<String> sent = new ArrayList<>();
    List<String> cancelled = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      try (App app = App.start(home)) {
        app.tell("churn %d %d".formatted(round * NUMBERS_A_ROUND, NUMBERS_A_ROUND));
        app.awaitEvents("sent", 1);
        app.until(
            "the log to grow", () -> segments().mapToLong(File::length).sum() > GARBAGE_BYTES);
        // Every segment left holds timers, so one can only go because compaction is at work.
        File oldest = segments().findFirst().orElseThrow();
        app.until("compaction", () -> !oldest.exists());
        moments.killWithin(app, 40);
        sent.addAll(app.events("sent"));
        cancelled.addAll(app.events("cancelled"));
      }
    }

    try (App app = App.start(home)) {
      List<String> numbers = new ArrayList<>();
      for (String timer : app.browse("timers", "DELAYED")) {
        String number = timer.substring(0, timer.indexOf(':'));
        assertThat(timer)
            .startsWith(Churn.timer(Integer.parseInt(number)) + " id=")
            .contains(" key=" + number + " ");
        numbers.add(number);
      }

      assertThat(numbers)
          .doesNotHaveDuplicates()
          .containsSubsequence(sent)
          .doesNotContainAnyElementsOf(cancelled);
      assertThat(app.ask("cancel timers " + sent.get(0))).isEqualTo("DONE");
    }
  }

  private Stream<File> segments() {
    return Stream.of(
            home.resolve("store").toFile().listFiles((directory, name) -> name.endsWith(".log")))
        .sorted();
  }
}
