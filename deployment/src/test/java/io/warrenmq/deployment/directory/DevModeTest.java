package io.warrenmq.deployment.directory;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.dev.console.DevConsoleManager;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.QuarkusDevModeTest;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.time.Duration;
import java.time.Instant;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevModeTest {
  private static final String REPORT = "dev-mode-test.report";

  @RegisterExtension
  static final QuarkusDevModeTest APP =
      new QuarkusDevModeTest()
          .withApplicationRoot(
              jar ->
                  jar.addClass(Reporter.class)
                      .addAsResource(
                          new StringAsset("quarkus.warren.shutdown-timeout=1s"),
                          "application.properties"));

  /** At each start it sets a timer, moves the clock a day, and says what it sees. */
  @ApplicationScoped
  public static class Reporter {
    void start(@Observes StartupEvent event, Warren warren, TestClock clock) {
      WarrenQueue timers = warren.queue("timers");
      timers.send("x", OutgoingMetadata.ofDelay(ofDays(30))).await().indefinitely();
      clock.advance(ofHours(25));
      System.setProperty(
          REPORT,
          "%d timers, %d days ahead"
              .formatted(
                  timers.stats().await().indefinitely().delayed(),
                  Duration.between(Instant.now(), clock.now()).toDays()));
    }
  }

  @Test
  void messagesAndTheClocksOffsetOutliveAReload() throws Exception {
    assertThat(System.getProperty(REPORT)).isEqualTo("1 timers, 1 days ahead");

    APP.modifyResourceFile("application.properties", text -> text.replace("1s", "2s"));
    DevConsoleManager.getHotReplacementContext().doScan(true);

    assertThat(System.getProperty(REPORT)).isEqualTo("2 timers, 2 days ahead");
  }
}
