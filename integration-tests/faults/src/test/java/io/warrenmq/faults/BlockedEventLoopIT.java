package io.warrenmq.faults;

import io.warrenmq.faults.Fault.Effect;
import io.warrenmq.faults.Fault.Site;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An event loop is blocked: by an interceptor whose message is settled already, or by a handler.
 */
class BlockedEventLoopIT {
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

  @Test
  void aStopEndsThoughAHandlerBlocksAnEventLoop() {
    Job blocking = new Job("blocking", new Fault(Site.HANDLER, Effect.HANG, 1), false);
    try (App app = startAndBlock("on-event-loop", blocking, "30m")) {
      app.stop();
    }
  }

  private App startAndBlock(String lease) {
    return startAndBlock("acks-first", BLOCKED, lease);
  }

  private App startAndBlock(String queue, Job job, String lease) {
    App app =
        new App(
            home,
            List.of("-Xmx128m"),
            "faults.hooks=true",
            "quarkus.warren.shutdown-timeout=1s",
            "quarkus.warren.queues." + queue + ".visibility-timeout=" + lease);
    app.run("send " + queue + " " + job.encode());
    app.awaitEvents("injected", 1);
    return app;
  }
}
