package io.warrenmq.deployment.admin;

import static io.warrenmq.MessageState.DEAD;
import static io.warrenmq.MessageState.DELAYED;
import static io.warrenmq.MessageState.READY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.warrenmq.Feature;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.QueueStats;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.WarrenException;
import io.warrenmq.WarrenQueue;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.deployment.support.Inbox;
import io.warrenmq.deployment.support.Inbox.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueueApiTest extends FrozenApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("queues.tasks.max-attempts=2\nqueues.tasks.backoff.jitter=0", Handlers.class);

  @ApplicationScoped
  static class Handlers {
    @Inject Inbox inbox;

    @Incoming("tasks")
    void tasks(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }
  }

  private WarrenQueue tasks;

  @BeforeEach
  void findTheQueue() {
    tasks = warren.queue("tasks");
  }

  @Test
  void statsCountEachState() {
    bury("dead");
    done(tasks.send("later", after(ofHours(1))));
    var hold = inbox.hold("held");
    done(tasks.send("held"));
    hold.awaitHandler();
    done(tasks.pause());
    done(tasks.send("ready", with().withDeliveryTime(start.minusSeconds(60)).build()));

    assertThat(done(tasks.stats()))
        .isEqualTo(new QueueStats("tasks", 1, 1, 1, 1, 1, Duration.ZERO, true));
    assertThat(bodies(tasks.browse(MessageState.IN_FLIGHT))).containsExactly("held");

    hold.succeed();
    clock.advance(ofMinutes(5));
    assertThat(done(warren.queues()))
        .isSortedAccordingTo(Comparator.comparing(QueueStats::name))
        .contains(new QueueStats("tasks", 1, 1, 0, 1, 1, ofMinutes(5), true));
    done(tasks.resume());
  }

  @Test
  void aSendCreatesAQueueOfAnyUnicodeName() {
    WarrenQueue queue = warren.queue("注文/../🐇 x");

    String id = done(queue.send(Map.of("n", 1), with().withKey("鍵").withHeader("h", 7L).build()));

    assertThat(all(queue.browse(READY)))
        .singleElement()
        .usingRecursiveComparison()
        .isEqualTo(
            new MessageView(
                id,
                "{\"n\":1}".getBytes(UTF_8),
                Optional.of("application/json"),
                Map.of("h", 7L),
                Optional.of("鍵"),
                0,
                start,
                start,
                Optional.empty(),
                Optional.empty(),
                Optional.empty()));
  }

  @Test
  void allButASendFailsOnAnUnknownQueue() {
    WarrenQueue none = warren.queue("nowhere");

    for (Uni<?> call :
        List.of(
            none.stats(),
            none.cancel("k"),
            none.reschedule("k", start),
            none.browse(READY).toUni(),
            none.redrive(1),
            none.redrive("1_1"),
            none.purge(READY),
            none.moveTo("tasks"),
            none.pause(),
            none.resume(),
            none.delete())) {
      assertThatThrownBy(() -> done(call))
          .isInstanceOf(UnknownQueueException.class)
          .hasMessageContaining("'nowhere'");
    }
    assertThat(done(warren.queues())).extracting(QueueStats::name).doesNotContain("nowhere");
  }

  @Test
  void aBadNameKeyOrCountIsRefusedWithWhatIsAllowed() {
    assertThatThrownBy(() -> warren.queue("")).hasMessageContaining("1 to 255 bytes");
    assertThatThrownBy(() -> warren.exchange("é".repeat(128))).hasMessageContaining("256 bytes");
    for (Uni<?> call :
        List.of(
            tasks.cancel(""),
            tasks.reschedule("k".repeat(256), start),
            tasks.moveTo(""),
            tasks.moveTo("tasks"),
            tasks.redrive(-1),
            tasks.send(null))) {
      assertThatThrownBy(() -> done(call)).isInstanceOf(InvalidValueException.class);
    }
    assertThat(done(tasks.redrive("no id at all"))).isZero();
  }

  @Test
  void aThousandScheduledMessagesAreListedByDueTimeAndNoneIsConsumed() {
    List<Integer> minutes = new ArrayList<>(IntStream.rangeClosed(1, 1000).boxed().toList());
    Collections.shuffle(minutes, new Random(1));
    all(
        Multi.createFrom()
            .iterable(minutes)
            .onItem()
            .transformToUniAndMerge(n -> tasks.send(n.toString(), after(ofMinutes(n)))));

    Multi<MessageView> delayed = tasks.browse(DELAYED);

    assertThat(bodies(delayed.select().first(2))).containsExactly("1", "2");
    assertThat(bodies(delayed)).isEqualTo(minutes.stream().sorted().map(String::valueOf).toList());
    assertThat(done(tasks.stats()).delayed()).isEqualTo(1000);
    assertThat(inbox.seen()).isEmpty();
  }

  @Test
  void aRedriveTakesTheOldestDeadLettersWithFreshAttempts() {
    bury("first", "second", "third");

    assertThat(done(tasks.redrive(2))).isEqualTo(2);
    settle();

    assertThat(inbox.seen())
        .extracting(Seen::payload, seen -> seen.metadata().getAttempt())
        .containsExactly(tuple("first", 1), tuple("second", 1));
    assertThat(bodies(tasks.browse(DEAD))).containsExactly("third");
  }

  @Test
  void oneDeadLetterIsRedrivenByItsIdAndKeepsIt() {
    bury("first", "second");
    String id = all(tasks.browse(DEAD)).get(1).id();

    assertThat(done(tasks.redrive(id))).isOne();
    settle();

    assertThat(inbox.seen())
        .extracting(Seen::payload, seen -> seen.metadata().getId())
        .containsExactly(tuple("second", id));
    assertThat(done(tasks.redrive(id))).isZero();
  }

  @Test
  void aPurgeRemovesOneStateAndPurgedDelaysNeverFire() {
    bury("dead");
    done(tasks.pause());
    sendAll(tasks, "a", "b");
    done(tasks.send("later", after(ofMinutes(1))));

    assertThat(done(tasks.purge(DELAYED))).isOne();
    assertThat(done(tasks.purge(DEAD))).isOne();
    assertThat(bodies(tasks.browse(READY))).containsExactly("a", "b");
    assertThat(done(tasks.purge(READY))).isEqualTo(2);

    done(tasks.resume());
    clock.advance(ofHours(1));
    assertThat(inbox.seen()).isEmpty();
  }

  @Test
  void aDeletedQueueIsGoneWithItsDelays() {
    WarrenQueue passing = warren.queue("passing");
    done(passing.send("later", after(ofMinutes(1))));

    done(passing.delete());

    assertThatThrownBy(() -> done(passing.stats())).isInstanceOf(UnknownQueueException.class);
    done(passing.send("new"));
    clock.advance(ofHours(1));
    assertThat(bodies(passing.browse(READY))).containsExactly("new");
  }

  @Test
  void deletingTheQueueOfAChannelEmptiesItAndTheChannelLives() {
    done(tasks.send("later", after(ofMinutes(1))));

    done(tasks.delete());
    done(tasks.send("new"));

    clock.advance(ofHours(1));
    assertThat(inbox.payloads()).containsExactly("new");
  }

  @Test
  void aMoveKeepsDueTimes() {
    WarrenQueue parked = warren.queue("parked");
    done(parked.send("now"));
    done(parked.send("later", after(ofMinutes(10))));

    assertThat(done(parked.moveTo("tasks"))).isEqualTo(2);

    clock.advance(ofMinutes(10).minusMillis(1));
    assertThat(inbox.payloads()).containsExactly("now");
    clock.advance(ofMillis(1));
    assertThat(inbox.payloads()).containsExactly("now", "later");
    assertThat(all(parked.browse(READY))).isEmpty();
  }

  @Test
  void aPauseHoldsDeliveriesButNotSends() {
    done(tasks.pause());
    sendAll(tasks, "a", "b");
    clock.advance(ofHours(1));
    assertThat(inbox.seen()).isEmpty();

    done(tasks.resume());
    settle();
    assertThat(inbox.payloads()).containsExactly("a", "b");
  }

  @Test
  void aBackupGoesOnlyIntoAnEmptyDirectory() throws IOException {
    Path target = Files.createTempDirectory(Path.of("target"), "backup");
    done(tasks.send("worth keeping", after(ofDays(1))));

    done(warren.backup(target));

    assertThat(target).isDirectoryContaining("glob:**.log");
    assertThatThrownBy(() -> done(warren.backup(target)))
        .isInstanceOf(WarrenException.class)
        .hasMessageContaining(target.toString());
  }

  @Test
  void theEmbeddedBackEndSupportsEveryFeature() {
    assertThat(Feature.values()).allMatch(warren::supports);
  }

  /** Fails each payload until it is a dead letter. From then on the handler would take it. */
  private void bury(String... payloads) {
    for (String payload : payloads) {
      inbox.failOn(payload, 2);
      done(tasks.send(payload));
      clock.advance(ofSeconds(1));
    }
    assertThat(bodies(tasks.browse(DEAD))).containsExactly(payloads);
    inbox.seen().clear();
  }
}
