package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static io.warrenmq.deployment.channels.portable.Apps.with;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.vertx.ContextLocals;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.vertx.core.Vertx;
import io.warrenmq.DeadLetterException;
import io.warrenmq.DelayTooLongException;
import io.warrenmq.Feature;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.NackMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.RetryAfterException;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.defaults.backoff.initial=1h
          quarkus.warren.queues.failing.backoff.initial=20ms
          quarkus.warren.queues.failing.max-attempts=3
          quarkus.log.console.level=OFF
          """);

  private static final Duration WAIT = ofMillis(300);

  record Sight(Instant at, IncomingMetadata metadata) {}

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject Provider<TestClock> clock;
  @Inject Vertx vertx;

  @Inject
  @Channel("tasks")
  MutinyEmitter<String> tasks;

  private List<Sight> sights(String name, int count) {
    return seen.await(name, count).stream().map(Sight.class::cast).toList();
  }

  @Test
  void aDelayedMessageNeverComesEarly() {
    Instant due = Instant.now().plus(WAIT);
    await(tasks.sendMessage(Message.of("delay").addMetadata(OutgoingMetadata.ofDelay(WAIT))));
    await(tasks.sendMessage(with("time", OutgoingMetadata.builder().withDeliveryTime(due))));
    await(tasks.sendMessage(with("past", OutgoingMetadata.builder().withDelay(ofHours(-1)))));

    assertThat(sights("delay", 1).get(0).at()).isAfterOrEqualTo(due);
    assertThat(sights("time", 1).get(0).at()).isAfterOrEqualTo(due);
    assertThat(sights("past", 1)).hasSize(1);
  }

  @Test
  void aDelayOverTenYearsFailsItsSend() {
    Message<String> late = with("x", OutgoingMetadata.builder().withDelay(Duration.ofDays(4000)));

    assertThatThrownBy(() -> await(tasks.sendMessage(late)))
        .isInstanceOf(DelayTooLongException.class);
  }

  @Test
  void theHandlerSeesWhatTheSenderSet() {
    Instant before = Instant.now().minusMillis(1);
    await(
        tasks.sendMessage(
            with(
                "full",
                OutgoingMetadata.builder()
                    .withHeader("región", "sur")
                    .withHeader("count", 3)
                    .withRoutingKey("a.b")
                    .withContentType("text/csv")
                    .withCorrelationId("c-1"))));

    IncomingMetadata metadata = sights("full", 1).get(0).metadata();
    assertThat(metadata.getId()).isNotEmpty();
    assertThat(metadata.getQueue()).isEqualTo("tasks");
    assertThat(metadata.getAttempt()).isEqualTo(1);
    assertThat(metadata.getSentAt()).isBetween(before, Instant.now());
    assertThat(metadata.getHeaders()).isEqualTo(Map.of("región", "sur", "count", 3));
    assertThat(metadata.getRoutingKey()).isEqualTo("a.b");
    assertThat(metadata.getContentType()).contains("text/csv");
    assertThat(metadata.getCorrelationId()).contains("c-1");
    assertThat(metadata.getLastFailure()).isEmpty();
  }

  @Test
  void eachRetryKeepsTheIdAndKnowsTheFailureBeforeIt() {
    String id = await(warren.queue("failing").send("x"));

    eventually().until(() -> stats("failing").dead() == 1);
    List<IncomingMetadata> attempts = sights("failing", 3).stream().map(Sight::metadata).toList();
    assertThat(attempts).extracting(IncomingMetadata::getAttempt).containsExactly(1, 2, 3);
    assertThat(attempts).extracting(IncomingMetadata::getId).containsOnly(id);
    assertThat(attempts.get(2).getLastFailure().orElseThrow()).contains("failure 2", "the root");
  }

  @ParameterizedTest
  @ValueSource(strings = {"retry-thrown", "retry-wrapped", "retry-nacked", "requeue"})
  void aHandlerChoosesItsOwnWait(String wish) {
    await(warren.queue("wishes").send(wish));

    List<Sight> both = sights(wish, 2);
    assertThat(both.get(1).at()).isAfterOrEqualTo(both.get(0).at().plus(WAIT));
    assertThat(both.get(1).metadata().getAttempt()).isEqualTo(wish.equals("requeue") ? 1 : 2);
  }

  @Test
  void aHandlerDeadLettersAtOnce() {
    List<String> wishes = List.of("dead-thrown", "dead-wrapped", "dead-nacked");
    wishes.forEach(wish -> await(warren.queue("wishes").send(wish)));

    eventually().until(() -> stats("wishes").dead() == 3);
    wishes.forEach(wish -> assertThat(seen.now(wish)).hasSize(1));
  }

  @Test
  void aHandlerSeesNothingOfTheSendersRequest() {
    VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext())
        .runOnContext(
            ignored -> {
              Arc.container().requestContext().activate();
              ContextLocals.put("user", "alice");
              tasks
                  .send("context")
                  .subscribe()
                  .with(sent -> seen.add("sender", ContextLocals.get("user", "lost")));
            });

    assertThat(seen.await("sender", 1)).containsExactly("alice");
    assertThat(seen.await("context", 2)).containsExactly("nobody", false);
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("tasks")
    void task(String name, IncomingMetadata metadata) {
      if (name.equals("context")) {
        seen.add(name, ContextLocals.get("user", "nobody"));
        seen.add(name, Arc.container().requestContext().isActive());
      } else {
        seen.add(name, new Sight(Instant.now(), metadata));
      }
    }

    @Incoming("failing")
    void failing(String ignored, IncomingMetadata metadata) {
      seen.add("failing", new Sight(Instant.now(), metadata));
      throw new IllegalStateException(
          "failure " + metadata.getAttempt(), new IOException("the root"));
    }

    @Incoming("wishes")
    CompletionStage<Void> wish(Message<String> message) {
      String wish = message.getPayload();
      seen.add(
          wish,
          new Sight(Instant.now(), message.getMetadata(IncomingMetadata.class).orElseThrow()));
      if (seen.now(wish).size() > 1) {
        return message.ack();
      }
      IOException cause = new IOException();
      return switch (wish) {
        case "retry-thrown" -> throw new RetryAfterException(WAIT);
        case "retry-wrapped" ->
            failedFuture(new IllegalStateException(new RetryAfterException(WAIT)));
        case "retry-nacked" -> message.nack(cause, Metadata.of(NackMetadata.retryAfter(WAIT)));
        case "requeue" -> message.nack(cause, Metadata.of(NackMetadata.requeue(WAIT)));
        case "dead-thrown" -> throw new DeadLetterException("no");
        case "dead-wrapped" -> throw new IllegalStateException(new DeadLetterException("no"));
        default -> message.nack(cause, Metadata.of(NackMetadata.deadLetter()));
      };
    }
  }

  @Test
  void theTestClockIsThereIfItIsSupportedAndElseRefusedByName() {
    if (warren.supports(Feature.TEST_CLOCK)) {
      assertThat(clock.get()).isNotNull();
    } else {
      assertThatThrownBy(clock::get).hasMessageContaining("TestClock needs the embedded back end");
    }
  }
}
