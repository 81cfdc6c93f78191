package io.warrenmq.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Senders and handlers that would take all memory or all threads, if Warren let them. */
class OverloadIT {
  private static final List<String> SMALL_HEAP = List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError");

  @TempDir Path home;

  @Test
  void everyMessageOfALoopThatSendsMoreThanTheHeapArrives() {
    try (App app = new App(home, SMALL_HEAP)) {
      app.run("burst 20000 " + (16 << 10));
      app.until("every ack", () -> app.number("loop-acked") == 20_000);
      app.awaitNoBacklog();
      assertThat(app.number("loop-handled")).isEqualTo(20_000);
    }
  }

  @Test
  void slowAckFunctionsHoldBackTheirSenderButNoOtherChannel() {
    int bodyBytes = 10 << 10;
    int maxUnconfirmedBytes = (128 << 20) / 8;
    try (App app = new App(home, SMALL_HEAP)) {
      app.run("start-slow-acks " + bodyBytes);
      app.until("slow acks", () -> app.number("loop-acked") >= 100);
      app.run("traffic 200", "end-slow-acks");
      app.awaitEvents("sent", 1);

      int sent = Integer.parseInt(app.events("sent").get(0));
      assertThat(Integer.parseInt(app.events("most-unacked").get(0)))
          .isLessThan(maxUnconfirmedBytes / bodyBytes);
      app.until("every ack", () -> app.number("loop-acked") == sent);
      app.awaitNoBacklog();
      assertThat(app.number("loop-handled")).isEqualTo(sent);
      assertThat(app.number("traffic-unhandled")).isZero();
    }
  }

  @Test
  void blockedHandlersLeaveHalfOfThePoolToRequests() {
    try (App app = new App(home, SMALL_HEAP, "quarkus.thread-pool.max-threads=200")) {
      app.run("slow 600");
      app.awaitEvents("blocked", 100);
      assertThat(app.get("/blocked-handlers").join()).isEqualTo("100");

      app.run("release-slow");
      app.awaitEvents("handled", 600);
      assertThat(app.events("handled").stream().mapToInt(Integer::parseInt).max()).hasValue(100);
    }
  }
}
