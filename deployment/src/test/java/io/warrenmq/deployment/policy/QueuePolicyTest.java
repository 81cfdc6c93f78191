package io.warrenmq.deployment.policy;

import static io.warrenmq.MessageState.DEAD;
import static io.warrenmq.MessageState.DELAYED;
import static io.warrenmq.MessageState.READY;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.DeadLetterException;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageView;
import io.warrenmq.WarrenQueue;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.deployment.support.Inbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueuePolicyTest extends FrozenApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          queues.flaky.jobs.max-attempts=4
          queues.flaky.jobs.backoff.jitter=0
          queues.capped.backoff.initial=10s
          queues.capped.backoff.multiplier=3
          queues.capped.backoff.max=1m
          queues.capped.backoff.jitter=0
          queues.capped.max-attempts=5
          queues.capped.dead-letter.queue=failed
          queues.perishable.ttl=1s
          queues.slow.rate-limit=10/s
          """,
          Handlers.class);

  @ApplicationScoped
  static class Handlers {
    @Inject Inbox inbox;

    @Incoming("plain")
    void plain(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }

    @Incoming("flaky.jobs")
    void flakyjobs(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }

    @Incoming("capped")
    void capped(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }

    @Incoming("slow")
    void slow(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }

    @Incoming("grouped")
    @io.smallrye.reactive.messaging.annotations.Blocking(ordered = false)
    void grouped(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }
  }

  @Test
  void fourAttemptsWaitOneTwoAndFourSecondsAndLeaveOneDeadLetterWithTheCause() {
    WarrenQueue jobs = warren.queue("flaky.jobs");
    String id = failForGood(jobs);

    assertThat(secondsOfDeliveries()).containsExactly(0L, 1L, 3L, 7L);
    assertThat(inbox.seen())
        .extracting(seen -> seen.metadata().getAttempt())
        .containsExactly(1, 2, 3, 4);
    assertThat(inbox.seen()).extracting(seen -> seen.metadata().getId()).containsOnly(id);
    assertThat(inbox.seen().get(1).metadata().getLastFailure().orElseThrow()).contains("no luck");
    assertThat(all(jobs.browse(DEAD)))
        .singleElement()
        .satisfies(
            dead -> {
              assertThat(dead.id()).isEqualTo(id);
              assertThat(dead.attempts()).isEqualTo(4);
              assertThat(dead.reason()).contains("max-attempts");
              assertThat(dead.lastFailure().orElseThrow())
                  .contains("IllegalStateException", "no luck");
              assertThat(dead.diedAt()).contains(start.plusSeconds(7));
            });
  }

  @Test
  void backoffGrowsToItsCapAndDeadLettersGoWhereTheSettingSays() {
    failForGood(warren.queue("capped"));

    assertThat(secondsOfDeliveries()).containsExactly(0L, 10L, 40L, 100L, 160L);
    assertThat(bodies(warren.queue("failed").browse(READY))).containsExactly("doomed");
    assertThat(done(warren.queue("capped").stats()).dead()).isOne();
  }

  @Test
  void byDefaultAMessageIsTriedTwentyTimesOverAboutEightHours() {
    failForGood(warren.queue("plain"));

    assertThat(inbox.seen()).hasSize(20);
    assertThat(Duration.between(start, inbox.seen().get(19).at()))
        .isBetween(ofHours(6), ofHours(9));
    assertThat(bodies(warren.queue("plain.dead").browse(READY))).containsExactly("doomed");
  }

  @Test
  void jitterSpreadsRetriesByAFifth() {
    WarrenQueue plain = warren.queue("plain");
    inbox.failOn("x", 50);
    sendAll(plain, Collections.nCopies(50, "x").toArray(String[]::new));
    settle();

    List<Instant> due = all(plain.browse(DELAYED)).stream().map(MessageView::dueAt).toList();

    assertThat(due)
        .hasSize(50)
        .allSatisfy(at -> assertThat(at).isBetween(start.plusMillis(800), start.plusMillis(1200)));
    assertThat(Set.copyOf(due)).hasSizeGreaterThan(10);
  }

  @Test
  void aMessageExpiresOnTimeWhereverItStandsCountedFromItsDueTime() {
    WarrenQueue unread = warren.queue("unread");
    done(unread.send("lasting"));
    done(unread.send("brief", with().withTtl(ofSeconds(5)).withDelay(ofMinutes(1)).build()));

    clock.advance(ofSeconds(65).minusMillis(1));
    assertThat(bodies(unread.browse(READY))).containsExactly("lasting", "brief");
    clock.advance(ofMillis(1));
    assertThat(bodies(unread.browse(READY))).containsExactly("lasting");
    assertThat(all(unread.browse(DEAD)))
        .extracting(dead -> dead.reason().orElseThrow())
        .containsExactly("expired");
  }

  @Test
  void aDeadLetterKeepsNoTtlAndARedriveGivesAFreshOne() {
    WarrenQueue perishable = warren.queue("perishable");
    done(perishable.send("by the queue"));
    done(perishable.send("by itself", with().withTtl(ofSeconds(1)).build()));

    clock.advance(ofSeconds(1));
    clock.advance(ofHours(1));
    assertThat(done(perishable.stats()).dead()).isEqualTo(2);

    done(perishable.redrive(2));
    clock.advance(ofMillis(999));
    assertThat(done(perishable.stats()).ready()).isEqualTo(2);
    clock.advance(ofMillis(1));
    assertThat(done(perishable.stats()).dead()).isEqualTo(2);
  }

  @Test
  void aRateLimitSpreadsDeliveriesAndSavesUpAtMostOneSecond() {
    clock.advance(ofMinutes(1));
    sendAll(warren.queue("slow"), Collections.nCopies(40, "x").toArray(String[]::new));
    settle();
    int burst = inbox.seen().size();
    assertThat(burst).isBetween(1, 10);

    for (int tenth = 1; tenth <= 20; tenth++) {
      clock.advance(ofMillis(100));
      assertThat(inbox.seen()).hasSize(burst + tenth);
    }
  }

  @Test
  void aGroupKeepsItsOrderAcrossARetryWhileOtherGroupsGoOn() {
    inbox.failOn("A", 1);
    sendInGroup("one", "A", "B", "C");
    sendInGroup("two", "other");
    settle();
    assertThat(inbox.payloads()).containsExactlyInAnyOrder("A", "other");

    clock.advance(ofSeconds(2));

    assertThat(inbox.payloads())
        .filteredOn(payload -> !payload.equals("other"))
        .containsExactly("A", "A", "B", "C");
  }

  @Test
  void aGroupIsHandledOneAtATimeAndPriorityDoesNotReorderIt() {
    var hold = inbox.hold("A");
    sendInGroup("one", "A", "B");
    done(warren.queue("grouped").send("urgent", with().withGroup("one").withPriority(9).build()));
    hold.awaitHandler();
    sendInGroup("two", "other");
    await().atMost(PATIENCE).until(() -> inbox.payloads().contains("other"));

    hold.succeed();
    settle();

    assertThat(inbox.payloads()).containsExactly("A", "other", "B", "urgent");
  }

  @Test
  void deadLetteringReleasesAGroup() {
    inbox.on(
        "A",
        metadata -> {
          throw new DeadLetterException("never");
        });

    sendInGroup("one", "A", "B");
    settle();

    assertThat(inbox.payloads()).containsExactly("A", "B");
  }

  private void sendInGroup(String group, String... payloads) {
    for (String payload : payloads) {
      done(warren.queue("grouped").send(payload, with().withGroup(group).build()));
    }
  }

  private String failForGood(WarrenQueue queue) {
    inbox.failOn("doomed", Integer.MAX_VALUE);
    String id = done(queue.send("doomed"));
    clock.advance(ofDays(1));
    return id;
  }

  private List<Long> secondsOfDeliveries() {
    return inbox.seen().stream()
        .map(seen -> Duration.between(start, seen.at()).toSeconds())
        .toList();
  }
}
