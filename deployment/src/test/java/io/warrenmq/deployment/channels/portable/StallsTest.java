package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.IncomingInterceptor;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.OutgoingInterceptor;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.smallrye.reactive.messaging.providers.extension.HealthCenter;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither a full worker pool nor the application's code around a handler stops a channel. */
class StallsTest {
  private static final int POOL_THREADS = 20;

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.thread-pool.max-threads=20
          quarkus.thread-pool.queue-size=50
          quarkus.warren.defaults.backoff.initial=10ms
          quarkus.warren.queues.hooked.visibility-timeout=1s
          quarkus.warren.queues.relayed.visibility-timeout=1s
          quarkus.warren.queues.ordered.max-attempts=1
          quarkus.warren.queues.unordered.max-attempts=1
          mp.messaging.incoming.copies.concurrency=30
          """);

  private static final CountDownLatch SLOW = new CountDownLatch(1);
  private static final Set<String> TRIPPED = ConcurrentHashMap.newKeySet();

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject ExecutorService pool;
  @Inject HealthCenter health;

  @Test
  void channelsGoOnOnceAFullPoolIsFreeAndSpendNoAttempt() {
    CountDownLatch busy = new CountDownLatch(1);
    Runnable occupy =
        () -> {
          seen.add("occupied", true);
          hold(busy);
        };
    eventually()
        .until(
            () -> {
              while (catchThrowable(() -> pool.execute(occupy)) == null) {}
              return seen.now("occupied").size() == POOL_THREADS;
            });
    while (catchThrowable(() -> pool.execute(occupy)) == null) {}

    List.of("ordered", "unordered").forEach(queue -> await(warren.queue(queue).send(queue)));
    eventually().during(ofMillis(300)).until(() -> seen.now("in a full pool").isEmpty());
    busy.countDown();

    assertThat(seen.await("in a full pool", 2)).containsExactlyInAnyOrder("ordered", "unordered");
  }

  @Test
  void handlersLeaveHalfOfThePoolYetEachChannelCanRunOne() {
    IntStream.range(0, 30).forEach(i -> await(warren.queue("slow").send("x")));
    seen.await("slow", POOL_THREADS / 2);
    IntStream.range(0, 30).forEach(i -> await(warren.queue("copies").send("x")));
    seen.await("copies", 1);

    eventually()
        .during(ofMillis(300))
        .until(() -> seen.now("slow").size() == POOL_THREADS / 2 && seen.now("copies").size() == 1);
    assertThat(pool.submit(() -> {})).succeedsWithin(ofSeconds(60));
    await(warren.queue("awaited").send("x"));

    seen.await("slow", 30);
    seen.await("copies", 30);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "converter throws",
        "converter blocks",
        "converter never answers",
        "converter drops the ack",
        "incoming interceptor builds a new message",
        "incoming interceptor throws",
        "incoming interceptor blocks",
        "outgoing interceptor throws",
        "outgoing interceptor blocks",
        "output's ack throws",
        "relayed ack blocks",
        "output's ack never completes"
      })
  void aFaultAroundAHandlerCostsAtMostAnAttempt(String fault) {
    String queue = fault.startsWith("relayed") ? "relayed" : "hooked";
    await(warren.queue(queue).send(fault));
    await(warren.queue(queue).send("after " + fault));

    seen.await(fault, 1);
    seen.await("after " + fault, 1);
    eventually().until(() -> !fault.startsWith("relayed") || seen.now(fault).size() == 2);
    awaitDrained(queue);
    assertThat(TRIPPED).contains(fault);
  }

  @Test
  void aProducerThatFailsForGoodFailsLiveness() {
    eventually()
        .untilAsserted(
            () ->
                assertThat(health.getLiveness().getChannels())
                    .filteredOn(channel -> !channel.isOk())
                    .singleElement()
                    .matches(channel -> channel.getMessage().contains("the source is gone")));
  }

  /** Goes wrong the first time that a payload which names this hook passes it. */
  private static void trip(String hook, Object payload) {
    if (payload.equals(hook + " throws") && TRIPPED.add(hook + " throws")) {
      throw new OutOfMemoryError("in the " + hook);
    }
    if (payload.equals(hook + " blocks") && TRIPPED.add(hook + " blocks")) {
      hold(new CountDownLatch(1));
    }
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("ordered")
    void ordered(String payload) {
      seen.add("in a full pool", payload);
    }

    @Incoming("unordered")
    @Blocking(ordered = false)
    void unordered(String payload) {
      seen.add("in a full pool", payload);
    }

    @Incoming("slow")
    @Blocking(ordered = false)
    void slow(String payload) {
      seen.add("slow", payload);
      hold(SLOW);
    }

    @Incoming("copies")
    void copies(String payload) {
      seen.add("copies", payload);
      hold(SLOW);
    }

    @Incoming("awaited")
    void awaited(String ignored) {
      SLOW.countDown();
    }

    @Incoming("hooked")
    @Outgoing("passed")
    @Blocking
    @Acknowledgment(Acknowledgment.Strategy.POST_PROCESSING)
    Message<String> pass(Message<String> input) {
      String payload = input.getPayload();
      return input.withAck(
          () -> {
            trip("output's ack", payload);
            return payload.equals("output's ack never completes") && TRIPPED.add(payload)
                ? new CompletableFuture<>()
                : completedFuture(null);
          });
    }

    @Incoming("relayed")
    @Outgoing("passed")
    Message<String> relay(Message<String> input) {
      return input.withAck(
          () -> {
            trip("relayed ack", input.getPayload());
            return input.ack();
          });
    }

    @Incoming("passed")
    void passed(String payload) {
      seen.add(payload, payload);
    }

    @Outgoing("passed")
    Multi<String> broken() {
      return Multi.createFrom().failure(new IOException("the source is gone"));
    }
  }

  @ApplicationScoped
  static class Converter implements MessageConverter {
    @Override
    public boolean canConvert(Message<?> raw, Type type) {
      return raw.getMetadata(IncomingMetadata.class).orElseThrow().getQueue().equals("hooked");
    }

    @Override
    public Message<?> convert(Message<?> raw, Type type) {
      return raw.withPayload(new String((byte[]) raw.getPayload(), UTF_8));
    }

    @Override
    public Uni<Message<?>> convertUni(Message<?> raw, Type type) {
      Message<?> text = convert(raw, type);
      trip("converter", text.getPayload());
      if (text.getPayload().equals("converter drops the ack")) {
        TRIPPED.add("converter drops the ack");
        return Uni.createFrom().item(Message.of(text.getPayload(), text.getMetadata()));
      }
      String never = "converter never answers";
      return text.getPayload().equals(never) && TRIPPED.add(never)
          ? Uni.createFrom().nothing()
          : Uni.createFrom().item(text);
    }
  }

  @ApplicationScoped
  @Identifier("hooked")
  static class In implements IncomingInterceptor {
    @Override
    public Message<?> afterMessageReceive(Message<?> message) {
      trip("incoming interceptor", message.getPayload());
      if (message.getPayload().equals("incoming interceptor builds a new message")) {
        TRIPPED.add("incoming interceptor builds a new message");
        return Message.of(message.getPayload());
      }
      return message;
    }

    @Override
    public void onMessageAck(Message<?> message) {}

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }

  @ApplicationScoped
  @Identifier("passed")
  static class Out implements OutgoingInterceptor {
    @Override
    public Message<?> beforeMessageSend(Message<?> message) {
      trip("outgoing interceptor", message.getPayload());
      return message;
    }

    @Override
    public void onMessageAck(Message<?> message) {}

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }
}
