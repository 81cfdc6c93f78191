package io.warrenmq.faults;

import io.warrenmq.faults.Fault.Effect;
import io.warrenmq.faults.Fault.Site;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An interceptor blocks an event loop, on the output of a message that is settled already. */
class LateHooksIT {
  private static final Job BLOCKED =
      new Job("blocked", new Fault(Site.OUTPUT_INTERCEPTOR, Effect.HANG, 1), false);

  @TempDir Path home;

  @Test
  void theChannelGoesOnAfterTheLease() {
    try (App app = startAndBlock("500ms")) {
      app.run("send acks-first " + new Job("next", Fault.NONE, false).encode());
      app.until("the next message", () -> app.events("handled").contains("next"));
    }
  }

  @Test
  void aStopEndsWithoutWaitingForTheLease() {
    try (App app = startAndBlock("30m")) {
      app.stop();
    }
  }

  private App startAndBlock(String lease) {
    App app =
        new App(
            home,
            List.of("-Xmx128m"),
            "faults.hooks=true",
            "quarkus.warren.shutdown-timeout=1s",
            "quarkus.warren.queues.acks-first.visibility-timeout=" + lease);
    app.run("send acks-first " + BLOCKED.encode());
    app.awaitEvents("injected", 1);
    return app;
  }
}
