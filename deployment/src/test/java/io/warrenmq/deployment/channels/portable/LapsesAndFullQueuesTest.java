package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.multi.processors.BroadcastProcessor;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageState;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LapsesAndFullQueuesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.queues.hanging.visibility-timeout=1s
          quarkus.warren.queues.hanging.backoff.initial=10ms
          quarkus.warren.queues.hanging-stream.visibility-timeout=1s
          quarkus.warren.queues.hanging-stream.backoff.initial=10ms
          quarkus.warren.in-memory-channels=later-handler,later-stream
          quarkus.warren.queues.before-handler.visibility-timeout=1s
          quarkus.warren.queues.before-handler.backoff.initial=10ms
          quarkus.warren.queues.before-stream.visibility-timeout=1s
          quarkus.warren.queues.before-stream.backoff.initial=10ms
          quarkus.warren.queues.before-stream.max-attempts=2
          quarkus.warren.queues.overrun.max-length=500
          quarkus.warren.queues.forgetful.visibility-timeout=1s
          quarkus.warren.queues.forgetful.max-attempts=1
          """);

  private static final BroadcastProcessor<Integer> HOT = BroadcastProcessor.create();

  @Inject Seen seen;
  @Inject Warren warren;

  @Test
  void aLapseCancelsAnAsynchronousHandler() {
    await(warren.queue("hanging").send("x"));

    assertThat(seen.await("hanging", 2)).containsExactly("cancelled", "attempt 2");
    awaitDrained("hanging");
  }

  @Test
  void aLapseCancelsAStreamThatHangsAndStartsItAgain() {
    await(warren.queue("hanging-stream").send("x"));

    assertThat(seen.await("hanging-stream", 2)).containsExactly("cancelled", "attempt 2");
    awaitDrained("hanging-stream");
  }

  @ParameterizedTest
  @ValueSource(strings = {"before-handler", "before-stream"})
  void aLapseAlsoCancelsWhatHangsFurtherDownAChainInMemory(String queue) {
    await(warren.queue(queue).send("x"));

    assertThat(seen.await(queue, 2)).containsExactly("cancelled", "attempt 2");
    awaitDrained(queue);
  }

  @Test
  void theLeaseOfAnInputThatItsOutputNeverAcksStillLapses() {
    await(warren.queue("forgetful").send("x"));

    eventually().untilAsserted(() -> assertThat(stats("forgetful").dead()).isEqualTo(1));
  }

  @Test
  void aProducerThatCannotWaitAtAFullQueueGoesOnOnceThereIsRoom() {
    IntStream.range(0, 2000).forEach(HOT::onNext);
    seen.await("overrun", 1);
    int overruns = seen.now("hot").size();

    eventually()
        .until(
            () -> {
              await(warren.queue("overrun").purge(MessageState.READY));
              HOT.onNext(0);
              return seen.now("hot").size() > overruns;
            });
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("hanging")
    Uni<Void> hanging(String ignored, IncomingMetadata metadata) {
      if (metadata.getAttempt() == 1) {
        return Uni.createFrom()
            .<Void>nothing()
            .onCancellation()
            .invoke(() -> seen.add(metadata.getQueue(), "cancelled"));
      }
      seen.add(metadata.getQueue(), "attempt " + metadata.getAttempt());
      return Uni.createFrom().voidItem();
    }

    @Incoming("hanging-stream")
    @Outgoing("unhung")
    Multi<Message<String>> hangingStream(Multi<Message<String>> messages) {
      return messages.call(
          message -> hanging("", message.getMetadata(IncomingMetadata.class).orElseThrow()));
    }

    @Incoming("before-handler")
    @Outgoing("later-handler")
    String beforeHandler(String payload) {
      return payload;
    }

    @Incoming("later-handler")
    Uni<Void> laterHandler(String payload, IncomingMetadata metadata) {
      return hanging(payload, metadata);
    }

    @Incoming("before-stream")
    @Outgoing("later-stream")
    String beforeStream(String payload) {
      return payload;
    }

    @Incoming("later-stream")
    @Outgoing("unhung")
    Multi<Message<String>> laterStream(Multi<Message<String>> messages) {
      return hangingStream(messages);
    }

    @Incoming("forgetful")
    @Outgoing("unhung")
    Message<String> forgetful(Message<String> input) {
      return Message.of(input.getPayload(), input.getMetadata());
    }

    @Outgoing("overrun")
    Multi<Integer> hot() {
      return HOT.invoke(number -> seen.add("hot", number))
          .onFailure()
          .invoke(failure -> seen.add("overrun", failure));
    }
  }
}
