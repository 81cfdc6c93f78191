package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.arc.Arc;
import io.quarkus.arc.Unremovable;
import io.quarkus.smallrye.reactivemessaging.runtime.ContextualEmitter;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.IncomingInterceptor;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.OutgoingInterceptor;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import io.warrenmq.WarrenException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EmittersTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.messaging.request-scoped.enabled=true
              quarkus.warren.max-message-size=64K
              quarkus.warren.defaults.backoff.initial=20ms
              quarkus.warren.in-memory-channels=local,local-stream,stripped
              """)
          .setLogRecordPredicate(line -> line.getLevel().intValue() >= Level.SEVERE.intValue())
          .assertLogRecords(
              records ->
                  assertThat(lines(records))
                      .filteredOn(line -> line.startsWith("A send to channel 'oversize' failed"))
                      .hasSizeBetween(1, 30)
                      .allMatch(line -> line.contains("MessageTooLargeException")));

  private static final OutgoingMetadata DELAY = OutgoingMetadata.ofDelay(ofHours(1));

  @Inject Seen seen;
  @Inject Warren warren;

  @Inject
  @Channel("burst")
  MutinyEmitter<Integer> burst;

  @Inject
  @Channel("stages")
  Emitter<String> stages;

  @Inject
  @Channel("oversize")
  Emitter<byte[]> oversize;

  @Inject
  @Channel("contextual")
  ContextualEmitter<String> contextual;

  @Inject
  @Channel("intercepted")
  MutinyEmitter<String> intercepted;

  @Inject
  @Channel("local")
  MutinyEmitter<String> local;

  @Inject
  @Channel("stripped")
  MutinyEmitter<String> stripped;

  @Inject
  @Channel("anything")
  MutinyEmitter<Object> anything;

  @Inject
  @Channel("feed")
  MutinyEmitter<String> feed;

  @Inject
  @Channel("feed")
  Multi<String> feedStream;

  @Inject
  @Channel("delayed-feed")
  Multi<String> delayedFeed;

  @Test
  void aBurstLosesNothingAndKeepsItsOrder() {
    IntStream.range(0, 10_000).forEach(burst::sendAndForget);

    assertThat(seen.await("burst", 10_000)).isEqualTo(IntStream.range(0, 10_000).boxed().toList());
  }

  @Test
  void aRefusedSendFailsItsStageOrNacksItsMessageAndTheChannelLives() throws Exception {
    byte[] big = new byte[100_000];
    assertThatThrownBy(() -> oversize.send(big).toCompletableFuture().join())
        .hasCauseInstanceOf(MessageTooLargeException.class);
    for (int i = 0; i < 100; i++) {
      oversize.send(
          Message.of(big)
              .withNack(
                  reason -> {
                    seen.add("nacks", reason.getClass());
                    return completedFuture(null);
                  }));
    }

    assertThat(seen.await("nacks", 100)).containsOnly(MessageTooLargeException.class);
    oversize.send(new byte[1]).toCompletableFuture().get(60, SECONDS);
    assertThat(stats("oversize").ready()).isEqualTo(1);
  }

  @Test
  void aContinuationThatBlocksHoldsUpNoOtherSend() {
    CountDownLatch gate = new CountDownLatch(1);
    stages.send(
        Message.of("blocker")
            .withAck(
                () -> {
                  seen.add("acked", "blocker");
                  hold(gate);
                  return completedFuture(null);
                }));
    seen.await("acked", 1);

    stages.send(
        Message.of("next")
            .withAck(
                () -> {
                  seen.add("acked", "next");
                  return completedFuture(null);
                }));
    assertThat(seen.await("acked", 2)).containsExactly("blocker", "next");
    gate.countDown();
  }

  @Test
  void anEmitterThatSignalsAnEndStopsNobody() throws Exception {
    stages.error(new IOException("one user's error"));
    stages.complete();

    stages.send("afterwards").toCompletableFuture().get(60, SECONDS);
    eventually().until(() -> seen.now("stages").contains("afterwards"));
  }

  @Test
  void eachMessageGetsARequestScopeOfItsOwnIfThatIsOn() {
    List.of("a", "b").forEach(text -> await(warren.queue("scoped").send(text)));

    assertThat(seen.await("scoped", 2)).containsExactly(1, 1);
  }

  @Test
  void aDelayFromAStreamOfMessagesNeverReachesAnInjectedStream() {
    assertThat(await(delayedFeed.collect().asList())).containsExactly("now");
  }

  @Test
  void aHandlerMayWaitForItsOwnSend() {
    contextual.sendAndAwait("relay");

    assertThat(seen.await("relayed", 1)).containsExactly("relay");
  }

  @Test
  void interceptorsSeeTheChannelAndOneThatThrowsFailsOneMessage() {
    assertThatThrownBy(() -> await(intercepted.send("refuse"))).hasMessage("refused");
    await(intercepted.send("trip"));
    await(intercepted.send("pass"));

    assertThat(seen.await("intercepted", 2))
        .containsExactlyInAnyOrder("in(out(trip))", "in(out(pass))");
    assertThat(seen.await("stored", 2)).containsExactly("out(trip)", "out(pass)");
    assertThat(seen.await("handled", 2)).hasSize(2);
    awaitDrained("intercepted");
  }

  @Test
  void aDelayOnAnInMemoryChannelFailsItsSendAndNamesTheFix() {
    assertThatThrownBy(() -> await(local.sendMessage(Message.of("late").addMetadata(DELAY))))
        .isInstanceOf(WarrenException.class)
        .hasMessageContainingAll("'local'", "mp.messaging.outgoing.local.connector=warren");
    await(local.send("now"));

    assertThat(seen.now("local")).containsExactly("now");
    assertThat(seen.await("local-stream nack", 1)).hasOnlyElementsOfType(WarrenException.class);
    assertThat(seen.now("local-stream")).isEmpty();
  }

  @Test
  void aDelayCountsInWhicheverWrappingItWasAdded() {
    OutgoingMetadata.Builder unbuilt = OutgoingMetadata.builder().withDelay(ofMillis(300));
    Metadata nested = Metadata.of(unbuilt.build());
    for (Object wrapping : List.of(unbuilt, nested)) {
      await(anything.sendMessage(Message.of(Instant.now()).addMetadata(wrapping)));
      assertThatThrownBy(() -> await(local.sendMessage(Message.of("late").addMetadata(wrapping))))
          .hasMessageContaining("would be ignored");
    }

    assertThat(seen.await("waited long enough", 2)).containsOnly(true);
  }

  @Test
  void aMessageGivenAsAPayloadFailsItsSendRatherThanLoseItsDelay() {
    Object message = Message.of("late").addMetadata(DELAY);
    Object generic = GenericPayload.of("late", Metadata.of(DELAY));

    assertThat(
            List.of(
                anything.send(message),
                warren.queue("anything").send(message),
                warren.queue("anything").send(generic)))
        .allSatisfy(
            send -> assertThatThrownBy(() -> await(send)).hasMessageContaining("as a payload"));
  }

  @Test
  void aDelayThatAStreamOfPayloadsWouldDropOnItsWayToWarrenFailsItsSend() {
    assertThatThrownBy(() -> await(stripped.sendMessage(Message.of("late").addMetadata(DELAY))))
        .hasMessageContaining("mp.messaging.outgoing.stripped.connector=warren");
  }

  @Test
  void aChannelReadOnlyByAnInjectedStreamStaysInMemory() {
    AssertSubscriber<String> events =
        feedStream.subscribe().withSubscriber(AssertSubscriber.create(1));
    await(feed.send("event"));

    events.awaitItems(1).assertItems("event");
    assertThat(await(warren.queues())).extracting(QueueStats::name).doesNotContain("feed", "local");
  }

  @RequestScoped
  @Unremovable
  static class Counter {
    private int count;

    int next() {
      return ++count;
    }
  }

  @ApplicationScoped
  static class Handlers {
    private final Seen seen;
    private final MutinyEmitter<String> relayed;

    Handlers(Seen seen, @Channel("relayed") MutinyEmitter<String> relayed) {
      this.seen = seen;
      this.relayed = relayed;
    }

    @Incoming("scoped")
    void scoped(String ignored) {
      seen.add("scoped", Arc.container().instance(Counter.class).get().next());
    }

    @Outgoing("delayed-feed")
    Multi<Message<String>> delayedFeed() {
      return Multi.createFrom().items(Message.of("late").addMetadata(DELAY), Message.of("now"));
    }

    @Incoming("anything")
    void timed(Instant sent) {
      seen.add("waited long enough", Instant.now().isAfter(sent.plusMillis(300)));
    }

    @Incoming("stripped")
    @Outgoing("stages")
    Multi<String> strip(Multi<String> payloads) {
      return payloads;
    }

    @Incoming("burst")
    void burst(int number) {
      seen.add("burst", number);
    }

    @Incoming("contextual")
    void relay(String text) {
      relayed.send(text).invoke(() -> {}).await().indefinitely();
    }

    @Incoming("stages")
    @Incoming("relayed")
    void byQueue(String text, IncomingMetadata metadata) {
      seen.add(metadata.getQueue(), text);
    }

    @Incoming("intercepted")
    void intercepted(String text) {
      seen.add("intercepted", text);
    }

    @Incoming("local")
    void local(String text) {
      seen.add("local", text);
    }

    @Outgoing("local-stream")
    Multi<Message<String>> delayedStream() {
      return Multi.createFrom()
          .item(
              Message.of("late")
                  .addMetadata(DELAY)
                  .withNack(
                      reason -> {
                        seen.add("local-stream nack", reason);
                        return completedFuture(null);
                      }));
    }

    @Incoming("local-stream")
    void localStream(String text) {
      seen.add("local-stream", text);
    }
  }

  @ApplicationScoped
  @Identifier("intercepted")
  static class Out implements OutgoingInterceptor {
    @Inject Seen seen;

    @Override
    public Message<?> beforeMessageSend(Message<?> message) {
      if (message.getPayload().equals("refuse")) {
        throw new IllegalStateException("refused");
      }
      return message.withPayload("out(" + message.getPayload() + ")");
    }

    @Override
    public void onMessageAck(Message<?> message) {
      seen.add("stored", message.getPayload());
    }

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }

  @ApplicationScoped
  @Identifier("intercepted")
  static class In implements IncomingInterceptor {
    @Inject Seen seen;
    private final AtomicBoolean tripped = new AtomicBoolean();

    @Override
    public Message<?> afterMessageReceive(Message<?> message) {
      if (!tripped.getAndSet(true)) {
        throw new IllegalStateException("tripped");
      }
      return message.withPayload("in(" + message.getPayload() + ")");
    }

    @Override
    public void onMessageAck(Message<?> message) {
      seen.add("handled", message.getPayload());
    }

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }
}
