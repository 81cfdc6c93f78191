package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KillIT {
  @TempDir Path home;

  @Test
  void aHundredThousandSendsInALoopAllOutliveAKill() {
    Ledger ledger = new Ledger();
    try (App app = App.start(home)) {
      app.run("pause load");
      app.tell("load 0 100000 0");
      app.awaitEvents("reply", 1);
      app.awaitEvents("sent", 100_000);
      app.kill();
      ledger.add(app);
    }

    ledger.drain(home);

    assertThat(ledger.sends()).isEqualTo(100_000);
    ledger.assertEverySendArrivedUnderOneIdOfItsOwn();
    ledger.assertNothingArrivedTwice();
  }

  @Test
  void keysGroupsAttemptsOrderAndPausesAreExactlyAsBefore() {
    List<Object> before;
    try (App app = App.start(home)) {
      app.run(
          "send work reject", "send work fail-once key=head group=g", "send work follower group=g");
      app.until(
          "the failure", () -> app.ask("stats work").matches(".* delayed=[12] inFlight=0 dead=1"));
      app.run(
          "pause work",
          "send work first",
          "send work urgent priority=9",
          "send work cancelled key=c",
          "send work replaced key=r",
          "send work second",
          "send work replacement replace=r",
          "send work postponed key=p",
          "send work timer key=t delay=P365D",
          "cancel work c",
          "reschedule work p P1D");
      before = state(app);
      app.kill();
    }

    try (App app = App.start(home)) {
      assertThat(state(app)).isEqualTo(before);
      assertThat(app.ask("stats work")).endsWith("paused");
      assertThat(app.ask("send work again key=t")).contains("DuplicateKeyException");
      assertThat(app.ask("cancel work c")).isEqualTo("NOT_FOUND");

      app.run("resume work");
      app.awaitEvents("ended", 4);
      app.run("reschedule work head PT0S");
      app.awaitStats("work", "ready=0 delayed=2 inFlight=0 dead=1");

      assertThat(app.events("began"))
          .containsExactly(
              "urgent attempt=1",
              "first attempt=1",
              "second attempt=1",
              "replacement attempt=1",
              "fail-once attempt=2",
              "follower attempt=1");
    }
  }

  private static List<Object> state(App app) {
    return List.of(
        app.ask("stats work"),
        app.browse("work", "READY"),
        app.browse("work", "DELAYED"),
        app.browse("work", "DEAD"));
  }

  @Test
  void aMessageThatHaltsTheJvmIsDeadLetteredAndItsNineNeighboursAreNot() {
    List<String> healthy = IntStream.range(0, 9).mapToObj(i -> "healthy-" + i).toList();
    List<String> began = new ArrayList<>();
    Set<String> ended = new HashSet<>();
    for (int run = 0; run < 4; run++) {
      try (App app = App.start(home)) {
        if (run == 0) {
          app.run("pause risky");
          healthy.subList(0, 2).forEach(payload -> app.run("send risky " + payload));
          app.run("send risky poison");
          healthy.subList(2, 9).forEach(payload -> app.run("send risky " + payload));
          app.tell("resume risky");
        }
        // The first crash could be anyone's. The next two, with the poison alone, spend its
        // attempts.
        if (run < 3) {
          assertThat(app.awaitExit()).isEqualTo(9);
        } else {
          app.awaitStats("risky", "ready=0 delayed=0 inFlight=0 dead=1");
          assertThat(app.browse("risky", "DEAD"))
              .singleElement()
              .asString()
              .startsWith("poison ")
              .contains("reason=crashed");
          app.until(
              "a warning", () -> app.log().contains("dead-lettered to the queue 'risky.dead'"));
        }
        began.addAll(app.events("began"));
        ended.addAll(app.events("ended"));
      }
    }

    assertThat(ended).containsExactlyInAnyOrderElementsOf(healthy);
    assertThat(began)
        .filteredOn(line -> line.startsWith("healthy"))
        .allMatch(line -> line.endsWith("attempt=1"));
  }

  @Test
  void aKillOnEitherSideOfADatabaseCommitDeliversTheSendAndDropsTheCancel() {
    String database = "quarkus.datasource.active=true";
    try (App app = App.start(home, database)) {
      for (int id = 1; id <= 3; id++) {
        app.run("send timers cart-%1$d key=cart-%1$d delay=P1D".formatted(id));
      }
      app.run("order 1 before-commit", "order 2 after-commit");
      app.awaitEvents("stalled", 2);
      app.run("order 3 nowhere");
      app.awaitEvents("order", 1);
      app.awaitStats("timers", "ready=0 delayed=2 inFlight=0 dead=0");
      app.kill();
      assertThat(app.events("order")).containsExactly("3 with its row");
    }

    try (App app = App.start(home, database)) {
      app.awaitStats("orders", App.EMPTY);

      assertThat(app.events("order")).contains("1 without its row", "2 with its row");
      assertThat(app.browse("timers", "DELAYED"))
          .map(line -> line.substring(0, 6))
          .containsExactly("cart-1", "cart-2");
    }
  }
}
