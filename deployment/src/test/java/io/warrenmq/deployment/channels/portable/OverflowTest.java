package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.BUFFER;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.DROP;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.FAIL;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.LATEST;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.THROW_EXCEPTION;
import static org.eclipse.microprofile.reactive.messaging.OnOverflow.Strategy.UNBOUNDED_BUFFER;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import io.vertx.core.Vertx;
import io.warrenmq.BrokerFullException;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a send does at {@code max-unconfirmed-bytes}, which blocked ack functions keep filled. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OverflowTest {
  /** A system property, since that outlives the application and its class loader. */
  private static final String LAST_REFUSAL = OverflowTest.class.getName();

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.warren.max-message-size=64K
              quarkus.warren.max-unconfirmed-bytes=64K
              """)
          .setAfterAllCustomizer(
              () -> assertThat(System.clearProperty(LAST_REFUSAL)).endsWith("(500 so far)"));

  private static final Logger CHANNELS_LOG = Logger.getLogger("io.warrenmq.channels");

  private static final CompletableFuture<Void> DECORATOR = new CompletableFuture<>();

  private CountDownLatch gate;

  @Inject Seen seen;
  @Inject Vertx vertx;
  @Inject Warren warren;

  @Inject
  @Channel("slow-emitter")
  Emitter<String> slowEmitter;

  @Inject
  @Channel("filler")
  Emitter<byte[]> filler;

  @Inject
  @Channel("bulk")
  Emitter<byte[]> bulk;

  @Inject
  @Channel("plain")
  Emitter<String> plain;

  @Inject
  @Channel("mutiny")
  MutinyEmitter<String> mutiny;

  @Inject
  @Channel("counted")
  Emitter<byte[]> counted;

  @Inject
  @Channel("buffer")
  @OnOverflow(value = BUFFER, bufferSize = 2)
  Emitter<String> buffer;

  @Inject
  @Channel("unbounded")
  @OnOverflow(UNBOUNDED_BUFFER)
  Emitter<String> unbounded;

  @Inject
  @Channel("throw")
  @OnOverflow(THROW_EXCEPTION)
  Emitter<String> throwing;

  @Inject
  @Channel("drop")
  @OnOverflow(DROP)
  Emitter<String> drop;

  @Inject
  @Channel("fail")
  @OnOverflow(FAIL)
  Emitter<String> fail;

  @Inject
  @Channel("latest")
  @OnOverflow(LATEST)
  Emitter<String> latest;

  @BeforeEach
  void closeGate() {
    gate = new CountDownLatch(1);
  }

  @AfterEach
  void makeRoom() {
    gate.countDown();
    eventually().until(() -> filler.hasRequests() && plain.hasRequests());
  }

  private <T> Message<T> blockingItsAck(T payload, Runnable onAck) {
    CountDownLatch own = gate;
    return Message.of(payload)
        .withAck(
            () -> {
              onAck.run();
              hold(own);
              return completedFuture(null);
            });
  }

  /** Returns once a message of this size is stored, and still counts. */
  private void fill(int bytes) {
    CountDownLatch stored = new CountDownLatch(1);
    assertThat(onEventLoop(() -> filler.send(blockingItsAck(new byte[bytes], stored::countDown))))
        .isNull();
    hold(stored);
  }

  private void fill() {
    fill(64 << 10);
  }

  private Throwable onEventLoop(Runnable call) {
    CompletableFuture<Throwable> thrown = new CompletableFuture<>();
    vertx.runOnContext(ignored -> thrown.complete(catchThrowable(call::run)));
    return thrown.orTimeout(60, SECONDS).join();
  }

  private Message<String> noted(String payload) {
    return Message.of(payload)
        .withNack(
            reason -> {
              seen.add("nacked " + payload, reason.getClass());
              return completedFuture(null);
            });
  }

  @Test
  void aLoopOnAThreadThatMayBlockLosesNothingWhateverItsSizes() {
    IntStream.range(0, 300).forEach(i -> bulk.send(Message.of(new byte[i % 5 * (16 << 10)])));

    eventually().untilAsserted(() -> assertThat(stats("bulk").ready()).isEqualTo(300));
  }

  @Test
  void aThreadThatMayBlockWaitsForRoom() {
    fill();

    List<CompletableFuture<?>> sends =
        Stream.<Runnable>of(
                () -> plain.send(Message.of("waited")),
                () -> await(warren.queue("plain").send("waited")))
            .<CompletableFuture<?>>map(
                send -> CompletableFuture.runAsync(send, task -> new Thread(task).start()))
            .toList();

    assertThat(plain.hasRequests()).isFalse();
    eventually().during(ofMillis(300)).until(() -> sends.stream().noneMatch(Future::isDone));
    gate.countDown();
    assertThat(sends).allSatisfy(send -> assertThat(send).succeedsWithin(ofSeconds(60)));
    seen.await("waited", 2);
  }

  @Test
  void onAnEventLoopACallWithNoResultThrowsAndOneWithAResultFails() {
    fill();

    assertThat(
            List.<Runnable>of(
                () -> plain.send(noted("refused")),
                () -> mutiny.sendAndForget("x"),
                () -> mutiny.sendMessageAndForget(Message.of("x"))))
        .allSatisfy(
            call ->
                assertThat(onEventLoop(call))
                    .isInstanceOf(IllegalStateException.class)
                    .hasCauseInstanceOf(BrokerFullException.class)
                    .hasMessageContaining("max-unconfirmed-bytes"));
    List<CompletableFuture<?>> results = new CopyOnWriteArrayList<>();
    assertThat(
            onEventLoop(
                () -> {
                  results.add(plain.send("x").toCompletableFuture());
                  results.add(mutiny.send("x").subscribeAsCompletionStage());
                  results.add(warren.queue("plain").send("x").subscribeAsCompletionStage());
                }))
        .isNull();

    assertThat(results)
        .hasSize(3)
        .allSatisfy(
            result ->
                assertThatThrownBy(result::join).hasCauseInstanceOf(BrokerFullException.class));
    assertThat(seen.await("nacked refused", 1)).containsExactly(BrokerFullException.class);
  }

  @Test
  void aSendFromAnAckFunctionDoesNotWaitForTheRoomThatItHoldsItself() {
    filler.send(blockingItsAck(new byte[64 << 10], () -> plain.send(Message.of("chained"))));

    seen.await("chained", 1);
  }

  @Test
  void aChannelWhoseCallbacksBlockHoldsUpNoOther() {
    fill(20 << 10);

    assertThat(filler.hasRequests()).isFalse();
    assertThat(plain.hasRequests()).isTrue();
    assertThat(plain.send("other").toCompletableFuture().thenRun(() -> {}))
        .succeedsWithin(ofSeconds(60));
  }

  @Test
  void aBufferTakesItsSizeBeyondTheLimitAndThenThrows() {
    fill();

    buffer.send(blockingItsAck("buffered", () -> {}));
    buffer.send(blockingItsAck("buffered", () -> {}));

    assertThatThrownBy(() -> buffer.send("one more")).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> throwing.send("one")).isInstanceOf(IllegalStateException.class);
    seen.await("buffered", 2);
  }

  @Test
  void anUnboundedBufferRefusesNothing() {
    fill();

    assertThat(
            onEventLoop(() -> IntStream.range(0, 500).forEach(i -> unbounded.send(noted("all")))))
        .isNull();

    seen.await("all", 500);
  }

  @Test
  void dropNacksTheNewestAndLatestAllButTheNewest() {
    fill();

    drop.send(noted("dropped"));
    List.of("first", "second", "third").forEach(text -> latest.send(noted(text)));
    gate.countDown();

    seen.await("third", 1);
    List.of("dropped", "first", "second").forEach(text -> seen.await("nacked " + text, 1));
    assertThat(List.of("dropped", "first", "second")).allMatch(text -> seen.now(text).isEmpty());
  }

  @Test
  void failEndsItsEmitter() {
    fill();

    assertThatThrownBy(() -> fail.send("x")).isInstanceOf(IllegalStateException.class);
    makeRoom();

    assertThat(fail.isCancelled()).isTrue();
    assertThatThrownBy(() -> fail.send("x")).hasMessageContaining("@OnOverflow(FAIL)");
  }

  @Test
  void anInterruptedWaitThrows() {
    fill();
    Thread.currentThread().interrupt();

    Throwable thrown = catchThrowable(() -> plain.send(Message.of("interrupted")));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(thrown).hasRootCauseInstanceOf(InterruptedException.class);
  }

  /** First, since the decorator may hold the method's first output for only a minute. */
  @Test
  @Order(1)
  void aSlowDecoratorHoldsBackAMethodAndAnEmitter() {
    CompletableFuture<Void> loop =
        CompletableFuture.runAsync(
            () -> IntStream.range(0, 500).forEach(i -> slowEmitter.send(Message.of("emitted"))),
            task -> new Thread(task).start());

    seen.await("produced", 1);
    eventually()
        .during(ofMillis(300))
        .until(() -> !loop.isDone() && seen.now("produced").size() < 5);
    DECORATOR.complete(null);

    seen.await("emitted", 500);
    seen.await("streamed", 500);
  }

  /** The application's stop checks the last line. */
  @Test
  void theLogOfRefusalsEndsWithTheTrueTotal() {
    CHANNELS_LOG.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord line) {
            if (line.getMessage().startsWith("A send to channel 'counted'")) {
              System.setProperty(LAST_REFUSAL, line.getMessage());
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });

    IntStream.range(0, 500).forEach(i -> counted.send(Message.of(new byte[65 << 10])));

    assertThat(System.getProperty(LAST_REFUSAL)).contains("MessageTooLargeException");
  }

  @ApplicationScoped
  static class SlowDecorator implements SubscriberDecorator {
    @Override
    public Multi<? extends Message<?>> decorate(
        Multi<? extends Message<?>> messages, List<String> channels, boolean outgoing) {
      return outgoing && channels.get(0).startsWith("slow-")
          ? messages.call(() -> Uni.createFrom().completionStage(DECORATOR))
          : messages;
    }
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Outgoing("slow-method")
    Multi<String> produce() {
      return Multi.createFrom()
          .range(0, 500)
          .invoke(number -> seen.add("produced", number))
          .map(number -> "streamed");
    }

    @Incoming("slow-emitter")
    @Incoming("slow-method")
    @Incoming("plain")
    @Incoming("buffer")
    @Incoming("unbounded")
    @Incoming("drop")
    @Incoming("latest")
    void note(String payload) {
      seen.add(payload, payload);
    }
  }
}
