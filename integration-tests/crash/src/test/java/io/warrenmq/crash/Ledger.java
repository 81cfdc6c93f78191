package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What was sent and what was handled on the load channel, over many runs. */
final class Ledger {
  private final Set<String> sent = new HashSet<>();
  private final Map<String, List<String>> idsByNumber = new HashMap<>();

  /** Takes in a run that has ended. */
  void add(App run) {
    assertThat(run.events("early")).isEmpty();
    sent.addAll(run.events("sent"));
    for (String got : run.events("got")) {
      int space = got.indexOf(' ');
      idsByNumber
          .computeIfAbsent(got.substring(0, space), key -> new ArrayList<>())
          .add(got.substring(space + 1));
    }
  }

  /** Starts once more, and has all that is left handled. */
  void drain(Path home) {
    try (App app = App.start(home)) {
      app.run("resume load");
      app.awaitStats("load", App.EMPTY);
      app.kill();
      add(app);
    }
  }

  int sends() {
    return sent.size();
  }

  void assertEverySendArrivedUnderOneIdOfItsOwn() {
    assertThat(sent.stream().filter(number -> !idsByNumber.containsKey(number)))
        .as("lost")
        .isEmpty();
    assertThat(idsByNumber.values().stream().filter(ids -> Set.copyOf(ids).size() > 1))
        .as("ids that changed")
        .isEmpty();
    assertThat(idsByNumber.values().stream().map(ids -> ids.get(0)).distinct().count())
        .as("distinct ids")
        .isEqualTo(idsByNumber.size());
  }

  void assertNothingArrivedTwice() {
    assertThat(idsByNumber.values().stream().filter(ids -> ids.size() > 1)).as("repeats").isEmpty();
  }
}
