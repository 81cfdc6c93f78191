package io.warrenmq.deployment.channels.portable;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.logging.LogRecord;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;

/** Builds the tests' applications, and waits for them. */
public final class Apps {
  private static final Duration PATIENCE = ofSeconds(60);

  private Apps() {}

  /** An application of the test class's nested classes, with settings as in a properties file. */
  public static QuarkusUnitTest app(String properties) {
    return app(properties, jar -> {});
  }

  public static QuarkusUnitTest app(String properties, Consumer<JavaArchive> more) {
    return new QuarkusUnitTest()
        .withApplicationRoot(
            jar ->
                more.accept(
                    jar.addClasses(Apps.class, Seen.class)
                        .addAsResource(new StringAsset(properties), "application.properties")));
  }

  public static ConditionFactory eventually() {
    return Awaitility.await().pollDelay(Duration.ZERO).pollInterval(ofMillis(5)).atMost(PATIENCE);
  }

  public static <T> T await(Uni<T> uni) {
    return uni.await().atMost(PATIENCE);
  }

  /** Blocks a handler until the test lets it go. */
  public static void hold(CountDownLatch gate) {
    try {
      assertThat(gate.await(PATIENCE.toSeconds(), SECONDS)).isTrue();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public static <T> Message<T> with(T payload, OutgoingMetadata.Builder metadata) {
    return Message.of(payload).addMetadata(metadata.build());
  }

  public static QueueStats stats(String queue) {
    return await(Arc.container().instance(Warren.class).get().queue(queue).stats());
  }

  /** Waits until all is acked, as far as the back end can count it, and nothing has died. */
  public static void awaitDrained(String queue) {
    eventually()
        .untilAsserted(
            () -> {
              QueueStats stats = stats(queue);
              assertThat(List.of(stats.ready(), stats.delayed(), stats.inFlight(), stats.dead()))
                  .allMatch(count -> count <= 0);
            });
  }

  public static List<String> lines(List<LogRecord> records) {
    return records.stream().map(line -> ExtLogRecord.wrap(line).getFormattedMessage()).toList();
  }
}
