package io.warrenmq.deployment.policy;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.DelayTooLongException;
import io.warrenmq.DuplicateKeyException;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenQueue;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.deployment.support.Inbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DelayAndKeyTest extends FrozenApp {
  @RegisterExtension static final QuarkusUnitTest APP = app("", Handlers.class);

  @ApplicationScoped
  static class Handlers {
    @Inject Inbox inbox;

    @Incoming("tasks")
    void tasks(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }
  }

  @Inject
  @Channel("tasks")
  MutinyEmitter<String> emitter;

  private WarrenQueue tasks;

  @BeforeEach
  void findTheQueue() {
    tasks = warren.queue("tasks");
  }

  @Test
  void nothingArrivesAMillisecondBeforeItIsDueAndOneDeliveryThen() {
    emit("delay", with().withDelay(ofMinutes(30)));
    emit("instant", with().withDeliveryTime(start.plus(ofMinutes(30))));

    clock.advance(ofMinutes(30).minusMillis(1));
    assertThat(inbox.seen()).isEmpty();
    clock.advance(ofMillis(1));
    assertThat(inbox.payloads()).containsExactly("delay", "instant");
  }

  @Test
  void aShortDelayIsOnTimeBehindAMillionLongOnes() {
    Message<String> timer = Message.of("timer").addMetadata(after(ofDays(1)));
    for (int sent = 1; sent <= 1_000_000; sent++) {
      if (sent % 10_000 == 0) {
        done(emitter.sendMessage(timer));
      } else {
        emitter.sendMessageAndForget(timer);
      }
    }
    emit("short", with().withDelay(ofSeconds(2)));

    clock.advance(ofMillis(1_999));
    assertThat(inbox.seen()).isEmpty();
    clock.advance(ofMillis(1));
    assertThat(inbox.payloads()).containsExactly("short");
    assertThat(done(tasks.stats()).delayed()).isEqualTo(1_000_000);
  }

  @Test
  void aPastInstantOrANegativeDelayMeansNow() {
    emit("first", with());
    emit("negative", with().withDelay(Duration.ofSeconds(Long.MIN_VALUE)));
    emit("past", with().withDeliveryTime(Instant.MIN));

    settle();

    assertThat(inbox.payloads()).containsExactly("first", "negative", "past");
  }

  @Test
  void tenYearsIsTheLongestDelay() {
    emit("decade", with().withDelay(ofDays(3653)).withKey("k"));

    for (var tooLong :
        List.of(with().withDelay(ofDays(3654)), with().withDeliveryTime(Instant.MAX))) {
      assertThatThrownBy(() -> emit("x", tooLong)).isInstanceOf(DelayTooLongException.class);
    }
    assertThatThrownBy(() -> done(tasks.reschedule("k", Instant.MAX)))
        .isInstanceOf(DelayTooLongException.class);
    clock.advance(ofDays(3653));
    assertThat(inbox.payloads()).containsExactly("decade");
  }

  @Test
  void metadataThatIsNotAllowedIsRefusedWithTheValueAndTheRule() {
    assertThatThrownBy(() -> with().withPriority(10)).hasMessageContainingAll("10", "0 to 9");
    assertThatThrownBy(() -> with().withKey("")).hasMessageContaining("1 to 255 bytes");
    assertThatThrownBy(() -> with().withGroup("g".repeat(256))).hasMessageContaining("256 bytes");
    assertThatThrownBy(() -> with().withTtl(Duration.ZERO)).hasMessageContaining("above zero");
    assertThatThrownBy(() -> with().withHeader("h", new Object()))
        .hasMessageContainingAll("'h'", "java.lang.Object", "String");
    assertThatThrownBy(() -> with().withDelay(ofSeconds(1)).withDeliveryTime(start).build())
        .hasMessageContaining("only one");
  }

  @Test
  void theHandlerSeesAllThatWasSet() {
    Map<String, Object> headers =
        Map.of(
            "text",
            "é",
            "int",
            1,
            "price",
            new BigDecimal("1.50"),
            "at",
            start,
            "list",
            List.of(Map.of("id", new UUID(1, 2))));
    var metadata =
        with()
            .withDelay(ofMinutes(1))
            .withKey("鍵")
            .withGroup("g")
            .withRoutingKey("r")
            .withContentType("text/csv")
            .withCorrelationId("c");
    headers.forEach(metadata::withHeader);
    String id = done(tasks.send("x", metadata.build()));

    clock.advance(ofMinutes(2));

    IncomingMetadata got = inbox.seen().get(0).metadata();
    assertThat(List.of(got.getId(), got.getQueue(), got.getAttempt(), got.getRoutingKey()))
        .containsExactly(id, "tasks", 1, "r");
    assertThat(List.of(got.getSentAt(), got.getDueAt()))
        .containsExactly(start, start.plusSeconds(60));
    assertThat(got.getHeaders()).isEqualTo(headers);
    assertThat(
            Stream.of(
                    got.getKey(),
                    got.getGroup(),
                    got.getContentType(),
                    got.getCorrelationId(),
                    got.getLastFailure())
                .map(it -> it.orElse(null)))
        .containsExactly("鍵", "g", "text/csv", "c", null);
  }

  @Test
  void orderIsPriorityThenDueTimeThenSendOrder() {
    done(tasks.pause());
    emit("late", with().withDelay(ofSeconds(2)));
    emit("early", with().withDelay(ofSeconds(1)));
    emit("early too", with().withDelay(ofSeconds(1)));
    emit("urgent", with().withDelay(ofSeconds(3)).withPriority(9));
    emit("pressing", with().withPriority(1));
    clock.advance(ofSeconds(3));

    done(tasks.resume());
    settle();

    assertThat(inbox.payloads())
        .containsExactly("urgent", "pressing", "early", "early too", "late");
  }

  @Test
  void aTimeOutCancelledAtMinuteTenNeverFires() {
    emit("time-out", with().withDelay(ofMinutes(30)).withKey("order-1"));
    clock.advance(ofMinutes(10));

    assertThat(done(tasks.cancel("order-1"))).isEqualTo(KeyOutcome.DONE);
    assertThat(done(tasks.cancel("order-1"))).isEqualTo(KeyOutcome.NOT_FOUND);

    clock.advance(ofDays(1));
    assertThat(inbox.seen()).isEmpty();
  }

  @Test
  void aRescheduleMovesTheDueTimeEitherWay() {
    emit("later", with().withDelay(ofMinutes(10)).withKey("later"));
    emit("sooner", with().withDelay(ofMinutes(30)).withKey("sooner"));

    assertThat(done(tasks.reschedule("later", start.plus(ofHours(1))))).isEqualTo(KeyOutcome.DONE);
    assertThat(done(tasks.reschedule("sooner", Instant.MIN))).isEqualTo(KeyOutcome.DONE);
    assertThat(done(tasks.reschedule("other", start))).isEqualTo(KeyOutcome.NOT_FOUND);

    clock.advance(ofMinutes(59));
    assertThat(inbox.payloads()).containsExactly("sooner");
    clock.advance(ofMinutes(1));
    assertThat(inbox.payloads()).containsExactly("sooner", "later");
  }

  @Test
  void aDuplicateKeyFailsKeepsOrReplaces() {
    var later = with().withDelay(ofMinutes(1));
    String kept = done(tasks.send("kept", later.withKey("a").build()));
    emit("replaced", later.withKey("b"));

    assertThatThrownBy(() -> emit("failed", later.withKey("a")))
        .isInstanceOf(DuplicateKeyException.class)
        .hasMessageContaining("'a'");
    assertThat(done(tasks.send("dropped", later.withKey("a", OnDuplicate.KEEP).build())))
        .isEqualTo(kept);
    emit("replacement", later.withKey("b", OnDuplicate.REPLACE));

    clock.advance(ofMinutes(1));
    assertThat(inbox.payloads()).containsExactly("kept", "replacement");
  }

  @Test
  void aMessageInFlightIsNoDuplicateAndACancelThenRemovesItsSuccessorAndItsRetry() {
    var hold = inbox.hold("running");
    emit("running", with().withKey("job"));
    hold.awaitHandler();
    assertThat(done(tasks.reschedule("job", start))).isEqualTo(KeyOutcome.IN_FLIGHT);

    emit("successor", with().withKey("job").withDelay(ofMinutes(1)));
    assertThat(done(tasks.cancel("job"))).isEqualTo(KeyOutcome.IN_FLIGHT);
    hold.fail();

    clock.advance(ofDays(1));
    assertThat(inbox.payloads()).containsExactly("running");
    assertThat(done(tasks.stats()).dead()).isZero();
  }

  @Test
  void aCancelRemovesARetryThatWaits() {
    inbox.failOn("flaky", 1);
    emit("flaky", with().withKey("job"));
    settle();

    assertThat(done(tasks.cancel("job"))).isEqualTo(KeyOutcome.DONE);

    clock.advance(ofDays(1));
    assertThat(inbox.payloads()).containsExactly("flaky");
  }

  @Test
  void aResumedClockRunsOnFromWhereItStoodAndAResetReturnsToRealTime() {
    emit("soon", with().withDelay(ofDays(1).plusMillis(20)));
    emit("far", with().withDelay(ofDays(2)));
    clock.advance(ofDays(1));

    clock.resume();
    await().atMost(PATIENCE).until(() -> inbox.payloads().contains("soon"));

    clock.reset();
    assertThat(clock.now()).isBetween(start, Instant.now().plusMillis(1));
    assertThat(done(tasks.stats()).delayed()).isZero();
  }

  private void emit(String payload, OutgoingMetadata.Builder metadata) {
    done(emitter.sendMessage(Message.of(payload).addMetadata(metadata.build())));
  }
}
