package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GracefulStopIT {
  @TempDir Path home;

  @Test
  void afterASigtermUnderLoadNothingIsLostAndNothingAckedComesAgain() {
    Ledger ledger = new Ledger();
    try (App app = App.start(home)) {
      app.tell("load 0 1000000 100");
      app.awaitEvents("got", 5_000);
      app.terminate();
      ledger.add(app);
    }

    ledger.drain(home);

    ledger.assertEverySendArrivedUnderOneIdOfItsOwn();
    ledger.assertNothingArrivedTwice();
  }

  @Test
  void aHandlerThatOutlastsTheGraceGetsItsMessageAgainAndALastSendIsKept() {
    try (App app = App.start(home, "quarkus.warren.shutdown-timeout=2s")) {
      app.run("send work slow");
      app.awaitEvents("began", 1);
      app.terminate();
      assertThat(app.events("ended")).isEmpty();
    }

    try (App app = App.start(home)) {
      app.awaitEvents("began", 1);

      assertThat(app.events("began")).containsExactly("slow attempt=1");
      assertThat(app.browse("farewells", "READY")).hasSize(1);
    }
  }
}
