package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.logging.Level;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A new version of an application starts on the timers that an older one stored. */
class StrandedMessagesTest {
  private static final Path DIRECTORY = Path.of("target", "stranded-" + UUID.randomUUID());

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .overrideConfigKey("quarkus.warren.directory", DIRECTORY.toString())
          .setBeforeAllCustomizer(StrandedMessagesTest::storeTimers)
          .setLogRecordPredicate(
              line ->
                  line.getLoggerName().equals("io.warrenmq.channels")
                      && line.getLevel().intValue() >= Level.WARNING.intValue())
          .assertLogRecords(
              records ->
                  assertThat(lines(records))
                      .satisfiesExactlyInAnyOrder(
                          line ->
                              assertThat(line)
                                  .startsWith("Queue 'dropped' has 7 waiting")
                                  .contains("no channel of this application reads it"),
                          line ->
                              assertThat(line)
                                  .startsWith("Queue 'changed' has 5 waiting")
                                  .contains("NewVersion#changed cannot read 3 of them", "order"),
                          line ->
                              assertThat(line)
                                  .startsWith("Queue 'large' has 5000 waiting")
                                  .containsPattern("cannot read (\\d{2,3}) of the first \\1\\b")));

  private static void storeTimers() {
    try (EmbeddedBackend broker = EmbeddedBackend.open(DIRECTORY, BrokerSettings.defaults())) {
      store(broker, "dropped", "order-1", 7);
      store(broker, "changed", "42", 2);
      store(broker, "changed", "order-1", 3);
      store(broker, "large", "order-1", 5000);
      store(broker, "unchanged", "42", 2);
    }
  }

  private static void store(EmbeddedBackend broker, String queue, String text, int count) {
    OutgoingMetadata tomorrow = OutgoingMetadata.ofDelay(Duration.ofDays(1));
    Sender sender = broker.sender(Destination.queue(queue), WhenFull.FAIL);
    Confirm unheard =
        new Confirm() {
          @Override
          public void stored(MessageId id) {}

          @Override
          public void refused(WarrenException reason) {}
        };
    for (int i = 0; i < count; i++) {
      sender.send(Envelope.of(text.getBytes(UTF_8), "text/plain", "", tomorrow), unheard);
    }
  }

  @Test
  void startUpWarnsAndKeepsTheMessages() {
    assertThat(stats("changed").delayed()).isEqualTo(5);
  }

  @ApplicationScoped
  @SuppressWarnings("UnusedVariable") // Only the signatures matter.
  static class NewVersion {
    @Inject
    @Channel("dropped")
    Emitter<String> dropped;

    @Inject
    @Channel("empty")
    Emitter<String> empty;

    @Incoming("changed")
    void changed(long id) {}

    @Incoming("large")
    @Incoming("unchanged")
    void others(long id) {}
  }
}
