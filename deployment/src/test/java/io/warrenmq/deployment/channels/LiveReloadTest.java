package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.dev.console.DevConsoleManager;
import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A live reload is a graceful stop and a start on the same store. */
class LiveReloadTest {
  private static final Path EVENTS = Path.of("target", "live-reload-events.txt").toAbsolutePath();
  private static final String SETTINGS =
      """
      test.events=%s
      mp.messaging.incoming.mail.exchange.name=news
      mp.messaging.incoming.mail.enabled=false
      """
          .formatted(EVENTS.toString().replace('\\', '/'));

  private static final Set<Thread> FOREIGN_THREADS = Thread.getAllStackTraces().keySet();
  private static final Set<Thread> EARLIER_THREADS = new HashSet<>();

  @RegisterExtension
  static final QuarkusDevModeTest APP =
      new QuarkusDevModeTest()
          .withApplicationRoot(
              jar ->
                  jar.addClass(ReloadedApp.class)
                      .addAsResource(new StringAsset(SETTINGS), "application.properties"))
          .setLogRecordPredicate(line -> line.getLoggerName().equals("io.warrenmq.channels"));

  private static void edit(String... settings) throws IOException {
    noteWarrensThreads();
    Files.deleteIfExists(EVENTS);
    APP.clearLogRecords();
    APP.modifyResourceFile("application.properties", old -> SETTINGS + String.join("\n", settings));
  }

  private static void reload(String... settings) throws Exception {
    edit(settings);
    DevConsoleManager.getHotReplacementContext().doScan(true);
  }

  private static List<String> awaitEvent(String event) throws IOException {
    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(Files.readAllLines(EVENTS)).contains(event));
    return Files.readAllLines(EVENTS);
  }

  private static void noteWarrensThreads() {
    Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread -> thread.getName().startsWith("warren") && !FOREIGN_THREADS.contains(thread))
        .forEach(EARLIER_THREADS::add);
  }

  /** One test, since dev mode starts anew for each. */
  @Test
  void reloadsLoseNothingRepeatNothingAndLeakNothing() throws Exception {
    reload("test.send=timer");
    awaitEvent("started with 1 consumer, 1 delayed");

    aRunningHandlerEndsWhileItsBeansLive();
    aHandlerThatOutlastsTheTimeOutSpendsNoAttempt();
    aBindingThatIsNoLongerDeclaredIsRemovedAndItsQueueReported();
    aStoredChannelMayNotSlipIntoMemory();

    // No scan here: the next message starts it.
    reload("test.send=tick");
    edit("test.send=last");
    assertThat(awaitEvent("last gave its result")).contains("started with 1 consumer, 1 delayed");
    eventually()
        .untilAsserted(() -> assertThat(EARLIER_THREADS).isNotEmpty().noneMatch(Thread::isAlive));
  }

  private static void aRunningHandlerEndsWhileItsBeansLive() throws Exception {
    reload("test.send=slow");
    awaitEvent("slow began attempt 1");
    awaitEvent("the batch began");
    reload("test.send=next");

    awaitEvent("a batch of 1 gave its result");
    assertThat(awaitEvent("next gave its result"))
        .doesNotContain("slow began attempt 1", "slow began attempt 2")
        .containsSubsequence("slow used the helper", "the helper closed")
        .containsOnlyOnce("slow gave its result", "a batch of 1 gave its result");
  }

  private static void aHandlerThatOutlastsTheTimeOutSpendsNoAttempt() throws Exception {
    reload("test.send=endless", "quarkus.warren.shutdown-timeout=200ms");
    awaitEvent("endless began attempt 1");
    reload();

    assertThat(awaitEvent("endless gave its result")).contains("endless began attempt 1");
  }

  private static void aBindingThatIsNoLongerDeclaredIsRemovedAndItsQueueReported()
      throws Exception {
    String kept = "Queue 'mail' is kept with 1 waiting, but no channel of this application uses it";
    reload("test.send=news");
    reload("mp.messaging.incoming.mail.queue.name=mail-2");
    assertThat(lines(APP.getLogRecords()))
        .contains("Channel 'jobs' reads queue 'jobs' (1 waiting)", kept)
        .anyMatch(
            line -> line.startsWith("Removed the binding of queue 'mail' to exchange 'news'"));

    reload("mp.messaging.incoming.mail.queue.name=mail-2", "test.send=news");
    assertThat(lines(APP.getLogRecords())).contains(kept);
  }

  private static void aStoredChannelMayNotSlipIntoMemory() throws Exception {
    reload(
        "quarkus.messaging.auto-connector-attachment=false",
        "mp.messaging.incoming.jobs.connector=warren",
        "mp.messaging.incoming.parts.connector=warren",
        "mp.messaging.incoming.mail.connector=warren");

    assertThat(DevConsoleManager.getHotReplacementContext().getDeploymentProblem())
        .hasStackTraceContaining(
            "Channel 'results' has the stored queue 'results', but would now run in memory");
  }
}
