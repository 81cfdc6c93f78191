package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KillUnderLoadIT {
  private static final int ROUNDS = Integer.getInteger("rounds", 20);
  private static final int NUMBERS_A_ROUND = 1_000_000;

  @TempDir Path home;

  private final Ledger ledger = new Ledger();

  @Test
  void everyCompletedSendArrivesAndNoneEarlyWheneverTheKillComes() throws InterruptedException {
    Moments moments = new Moments();
    for (int round = 1; round <= ROUNDS; round++) {
      try (App app = App.start(home)) {
        // The longer delays outlast a restart.
        app.tell(
            "load %d %d %d"
                .formatted(round * NUMBERS_A_ROUND, NUMBERS_A_ROUND, round % 4 == 1 ? 4_000 : 100));
        app.awaitEvents("sent", 100);
        moments.killWithin(app, 400);
        assertThat(app.events("refused")).isEmpty();
        ledger.add(app);
      }
      if (round % 7 == 0) {
        try (App recovering = App.start(home)) {
          recovering.until(
              "the store to be opened", () -> recovering.log().contains("keeps its messages"));
          moments.killWithin(recovering, 200);
          ledger.add(recovering);
        }
      }
    }

    ledger.drain(home);

    ledger.assertEverySendArrivedUnderOneIdOfItsOwn();
  }
}
