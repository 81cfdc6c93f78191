package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static io.warrenmq.deployment.channels.portable.Apps.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.DuplicateKeyException;
import io.warrenmq.MessageState;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.logging.Level;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KeysInTransactionsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .setForcedDependencies(
              List.of(Dependency.of("io.quarkus", "quarkus-narayana-jta", Version.getVersion())))
          .setLogRecordPredicate(
              line ->
                  line.getLoggerName().startsWith("com.arjuna")
                      && line.getLevel().intValue() > Level.INFO.intValue())
          .assertLogRecords(
              records -> assertThat(lines(records)).noneMatch(line -> line.contains("threads")));

  private static final OutgoingMetadata.Builder TIMER =
      OutgoingMetadata.builder().withDelay(ofHours(1));

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject UserTransaction transaction;

  @Inject
  @Channel("placed")
  MutinyEmitter<String> orders;

  @Inject
  @Channel("timers")
  MutinyEmitter<String> timers;

  private List<String> waitingTimers() {
    return await(
        warren
            .queue("timers")
            .browse(MessageState.DELAYED)
            .map(view -> new String(view.body(), UTF_8))
            .collect()
            .asList());
  }

  @Test
  void aCancelAndAReplaceTakeEffectOnlyWithTheCommit() throws Exception {
    timers.sendMessageAndAwait(with("cancelled", TIMER.withKey("a")));
    timers.sendMessageAndAwait(with("replaced", TIMER.withKey("b")));
    for (boolean commits : new boolean[] {false, true}) {
      assertThat(waitingTimers()).containsExactly("cancelled", "replaced");
      transaction.begin();
      await(warren.queue("timers").cancel("a"));
      timers.sendMessageAndAwait(with("replacement", TIMER.withKey("b", OnDuplicate.REPLACE)));
      assertThatThrownBy(() -> timers.sendMessageAndAwait(with("duplicate", TIMER.withKey("b"))))
          .isInstanceOf(DuplicateKeyException.class);
      if (commits) {
        transaction.commit();
      } else {
        transaction.rollback();
      }
    }

    assertThat(waitingTimers()).containsExactly("replacement");
  }

  @Test
  void aSendStaysInItsTransactionWhateverThreadSubscribes() throws Exception {
    Uni<String> madeBefore = warren.queue("placed").send("made before");
    transaction.begin();
    await(madeBefore);
    await(elsewhere().chain(() -> orders.send("by an emitter")));
    await(elsewhere().chain(() -> warren.queue("placed").send("by the API")));
    await(warren.queue("timers").cancel("none").chain(() -> orders.send("after a cancel")));
    Uni<Void> tooLate = orders.send("too late");
    transaction.rollback();

    assertThatThrownBy(() -> await(tooLate)).hasMessageContaining("can no longer commit");
    orders.sendAndAwait("after them all");
    seen.await("after them all", 1);
    assertThat(List.of("made before", "by an emitter", "by the API", "after a cancel"))
        .filteredOn(id -> !seen.now(id).isEmpty())
        .isEmpty();
  }

  private static Uni<Void> elsewhere() {
    return Uni.createFrom().voidItem().onItem().delayIt().by(ofMillis(50));
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("placed")
    void placed(String id) {
      seen.add(id, "handled");
    }
  }
}
