package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.operators.multi.AbstractMultiOperator;
import io.smallrye.mutiny.operators.multi.MultiOperatorProcessor;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.OutgoingInterceptor;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import io.warrenmq.runtime.backend.model.Envelope;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sender asked for reaches the queue, through interceptors, decorators and processors. */
class SendOptionsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.queues.ordered-out.backoff.initial=100ms
          quarkus.warren.max-message-size=64K
          """);

  private static final OutgoingMetadata IN_HALF_AN_HOUR =
      OutgoingMetadata.builder().withDelay(ofMinutes(30)).withKey("k").withHeader("a", 1).build();

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject TestClock clock;

  @Inject
  @Channel("tagged")
  MutinyEmitter<String> tagged;

  @Inject
  @Channel("plain")
  MutinyEmitter<String> plain;

  @BeforeEach
  void freeze() {
    clock.reset();
    clock.freeze();
  }

  private static OutgoingMetadata header(String name) {
    return OutgoingMetadata.builder().withHeader(name, true).build();
  }

  private IncomingMetadata deliveredInHalfAnHour(String payload) {
    clock.advance(ofMinutes(29));
    assertThat(seen.now(payload)).isEmpty();
    clock.advance(ofMinutes(1));
    return (IncomingMetadata) seen.await(payload, 1).get(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"added to", "rebuilt", "on another thread"})
  void aDecoratorAndAnInterceptorThatAddHeadersKeepTheDelayAndTheAck(String how) {
    CountDownLatch acked = new CountDownLatch(1);

    await(
        tagged.sendMessage(
            Message.of(how)
                .addMetadata(IN_HALF_AN_HOUR)
                .withAck(
                    () -> {
                      acked.countDown();
                      return completedFuture(null);
                    })));

    hold(acked);
    IncomingMetadata delivered = deliveredInHalfAnHour(how);
    assertThat(delivered.getKey()).hasValue("k");
    assertThat(delivered.getHeaders()).containsKeys("a", "intercepted");
    assertThat(delivered.getHeaders().containsKey("decorated")).isEqualTo(!how.equals("rebuilt"));
  }

  @Test
  void soDoTheyForAProcessorsOutput() {
    await(warren.queue("to-delay").send("output"));
    awaitDrained("to-delay");

    assertThat(deliveredInHalfAnHour("output").getHeaders())
        .containsOnlyKeys("a", "decorated", "intercepted");
  }

  @Test
  void anOperatorThatThrowsFailsThatSendAndNotTheNext() {
    assertThatThrownBy(() -> await(tagged.send("throws"))).hasMessageContaining("decorator");

    await(tagged.send("after the throw"));

    assertThat(seen.await("after the throw", 1)).hasSize(1);
    assertThat(seen.now("throws")).isEmpty();
  }

  @Test
  void aBuiltAndAnUnbuiltMetadataOnOneMessageBothCount() {
    await(
        plain.sendMessage(
            Message.of("both").addMetadata(IN_HALF_AN_HOUR.toBuilder()).addMetadata(header("b"))));

    assertThat(deliveredInHalfAnHour("both").getHeaders()).containsOnlyKeys("a", "b");
  }

  @Test
  void toBuilderCopiesAllAndLetsATimeReplaceADelay() {
    OutgoingMetadata full =
        IN_HALF_AN_HOUR.toBuilder()
            .withKey("k", OnDuplicate.KEEP)
            .withGroup("g")
            .withPriority(3)
            .withTtl(ofHours(1))
            .withRoutingKey("r")
            .withContentType("text/csv")
            .withCorrelationId("c")
            .build();

    assertThat(full.toBuilder().withAll(Envelope.NO_METADATA).build())
        .usingRecursiveComparison()
        .isEqualTo(full);
    assertThat(full.toBuilder().withDeliveryTime(Instant.EPOCH).build().getDelay()).isEmpty();
    OutgoingMetadata lowest = OutgoingMetadata.builder().withPriority(0).build();
    assertThat(full.toBuilder().withAll(lowest).build().getPriority()).isZero();
  }

  @Test
  void aGroupKeepsItsOrderBehindAProcessor() {
    OutgoingMetadata grouped = OutgoingMetadata.builder().withGroup("g").build();
    List.of("A", "B", "C").forEach(text -> await(warren.queue("ordered-in").send(text, grouped)));
    awaitDrained("ordered-in");
    eventually().until(() -> stats("ordered-out").delayed() == 1);

    clock.advance(ofSeconds(1));

    assertThat(seen.await("ordered", 3)).containsExactly("A", "B", "C");
  }

  @ParameterizedTest
  @ValueSource(strings = {"of-payloads", "of-messages"})
  void anOutputInheritsGroupCorrelationAndHeadersButNoKeyOrTimes(String queue) {
    OutgoingMetadata input =
        OutgoingMetadata.builder()
            .withGroup("g")
            .withCorrelationId("c")
            .withKey("k")
            .withTtl(ofMinutes(1))
            .withHeader("kept", 1)
            .withHeader("own", false)
            .withHeader("x-delay", 1000)
            .build();
    await(warren.queue("plain").pause());
    await(warren.queue(queue).send(queue, input));
    clock.advance(ofSeconds(1));
    awaitDrained(queue);
    assertThat(stats("plain").ready()).isOne();
    clock.advance(ofHours(1));

    await(warren.queue("plain").resume());

    IncomingMetadata output = (IncomingMetadata) seen.await(queue, 1).get(0);
    assertThat(output.getGroup()).hasValue("g");
    assertThat(output.getCorrelationId()).hasValue("c");
    assertThat(output.getKey()).isEmpty();
    assertThat(output.getHeaders()).isEqualTo(Map.of("kept", 1, "own", true));
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("tagged")
    @Incoming("plain")
    void note(String payload, IncomingMetadata metadata) {
      seen.add(payload, metadata);
    }

    @Incoming("to-delay")
    @Outgoing("tagged")
    Message<String> delay(Message<String> input) {
      return input.addMetadata(IN_HALF_AN_HOUR);
    }

    @Incoming("ordered-in")
    @Outgoing("ordered-out")
    String passOn(String payload) {
      return payload;
    }

    @Incoming("ordered-out")
    void failOnce(String payload, IncomingMetadata metadata) {
      if (payload.equals("A") && metadata.getAttempt() == 1) {
        throw new IllegalStateException("not yet");
      }
      seen.add("ordered", payload);
    }

    @Incoming("of-payloads")
    @Outgoing("plain")
    GenericPayload<String> ofPayloads(String payload) {
      return GenericPayload.of(payload, Metadata.of(header("own")));
    }

    @Incoming("of-messages")
    @Outgoing("plain")
    Message<String> ofMessages(Message<String> input) {
      return Message.of(input.getPayload(), () -> input.ack()).addMetadata(header("own"));
    }
  }

  @ApplicationScoped
  static class Decorator implements PublisherDecorator {
    @Override
    public Multi<? extends Message<?>> decorate(
        Multi<? extends Message<?>> messages, List<String> channels, boolean incoming) {
      if (incoming || !channels.contains("tagged")) {
        return messages;
      }
      return new Throwing(messages).onItem().transformToUniAndConcatenate(Decorator::tag);
    }

    private static Uni<Message<?>> tag(Message<?> message) {
      Uni<Message<?>> tagged = Uni.createFrom().item(message.addMetadata(header("decorated")));
      return message.getPayload().equals("on another thread")
          ? tagged.emitOn(Infrastructure.getDefaultExecutor())
          : tagged;
    }
  }

  /** Unlike Mutiny's own operators, it throws rather than fail its stream. */
  static class Throwing extends AbstractMultiOperator<Message<?>, Message<?>> {
    Throwing(Multi<? extends Message<?>> upstream) {
      super(upstream);
    }

    @Override
    public void subscribe(MultiSubscriber<? super Message<?>> subscriber) {
      upstream.subscribe(
          new MultiOperatorProcessor<Message<?>, Message<?>>(subscriber) {
            @Override
            public void onItem(Message<?> message) {
              if (message.getPayload().equals("throws")) {
                throw new IllegalStateException();
              }
              super.onItem(message);
            }
          });
    }
  }

  @ApplicationScoped
  @Identifier("tagged")
  static class Interceptor implements OutgoingInterceptor {
    @Override
    public Message<?> beforeMessageSend(Message<?> message) {
      Object payload = message.getPayload();
      return (payload.equals("rebuilt") ? Message.of(payload) : message)
          .addMetadata(header("intercepted"));
    }

    @Override
    public void onMessageAck(Message<?> message) {}

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }
}
