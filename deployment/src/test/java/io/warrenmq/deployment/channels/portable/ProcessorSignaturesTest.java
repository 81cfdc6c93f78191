package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.with;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.POST_PROCESSING;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.PRE_PROCESSING;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.multi.split.MultiSplitter;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.Targeted;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.smallrye.reactive.messaging.keyed.KeyValueExtractor;
import io.smallrye.reactive.messaging.keyed.KeyedMulti;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.eclipse.microprofile.reactive.streams.operators.ProcessorBuilder;
import org.eclipse.microprofile.reactive.streams.operators.PublisherBuilder;
import org.eclipse.microprofile.reactive.streams.operators.ReactiveStreams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each processor answers job n of its channel with "channel n", and fails once at job 2. */
class ProcessorSignaturesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.defaults.backoff.initial=20ms
          quarkus.warren.in-memory-channels=after-memory, before-memory, memory-stream, memory-beside
          quarkus.log.console.level=OFF
          mp.messaging.incoming.concurrent.concurrency=3
          """);

  record Job(int number) {}

  enum Parity {
    EVEN,
    ODD
  }

  @Inject Warren warren;
  @Inject Seen seen;

  @Inject
  @Channel("before-memory")
  MutinyEmitter<String> beforeMemory;

  private void send(String channel, int... numbers) {
    IntStream.of(numbers).forEach(number -> await(warren.queue(channel).send(new Job(number))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "payload",
        "unordered",
        "concurrent",
        "uni",
        "stage",
        "message",
        "message-post",
        "message-uni",
        "message-stage",
        "multi",
        "builder",
        "message-multi",
        "stream",
        "stream-builder",
        "processor",
        "to-memory",
        "to-memory-stream",
        "beside-memory",
        "decorated"
      })
  void aFailureIsRetriedAndEachInputIsAckedByItsOutput(String channel) {
    send(channel, 1, 2, 3);

    eventually().untilAsserted(() -> assertThat(seen.now(channel)).contains("1", "2", "3"));
    assertThat(seen.now(channel + " failed")).hasSize(1);
    awaitDrained(channel);
    assertThat(seen.now("once")).as("subscriptions to a producer in memory").hasSize(1);
  }

  @Test
  void streamsOfPayloadsRunOnceTheyAcceptAnEarlyAck() {
    send("early", 1, 3);
    send("keyed", 1, 3);

    assertThat(seen.await("early", 2)).containsExactly("1", "3");
    assertThat(seen.await("keyed", 2)).containsExactlyInAnyOrder("1", "3");
    awaitDrained("early");
  }

  @Test
  void aNullResultSendsNothingAndAcks() {
    send("skips", 2, 1);

    assertThat(seen.await("skips", 1)).containsExactly("1");
    awaitDrained("skips");
  }

  @Test
  void aStreamThatFailsAfterItsFirstOutputWasStoredIsRetried() {
    send("late-failure", 2);

    assertThat(seen.await("late-failure", 3)).containsExactly("first", "first", "2");
    awaitDrained("late-failure");
  }

  @Test
  void outputsGoToAllChannelsOrToThoseTheyName() {
    send("both", 1);
    send("targeted", 3, 4, 0);
    send("split", 5, 6);

    assertThat(seen.await("even", 3)).containsExactlyInAnyOrder(1, 4, 6);
    assertThat(seen.await("odd", 3)).containsExactlyInAnyOrder(1, 3, 5);
    List.of("both", "targeted", "split").forEach(Apps::awaitDrained);
  }

  @Test
  void aMethodMayFeedItsOwnChannel() {
    send("loop", 3);

    assertThat(seen.await("loop", 4)).containsExactly(3, 2, 1, 0);
  }

  @Test
  void aDelayIsHonouredThroughAnInMemoryChannelThatLeadsToWarren() {
    Instant sent = Instant.now();
    await(beforeMemory.sendMessage(with("x", OutgoingMetadata.builder().withDelay(ofMillis(200)))));

    seen.await("from-memory", 1);
    assertThat(Instant.now()).isAfter(sent.plusMillis(200));
  }

  @Test
  void producersShareAChannelAndOneThatFailsStopsNoOther() {
    assertThat(seen.await("range", 3000)).hasSize(3000).startsWith("0").endsWith("2999");
    assertThat(seen.await("broken", 1)).containsExactly("only");
    assertThat(seen.await("generated", 2)).containsExactly("1", "3");
    assertThat(seen.await("messages", 1)).containsExactly("one");
  }

  private static String work(Seen seen, String channel, Job job) {
    if (job.number() == 2 && seen.now(channel + " failed").isEmpty()) {
      seen.add(channel + " failed", job);
      throw new IllegalStateException("first sight");
    }
    return channel + " " + job.number();
  }

  @ApplicationScoped
  static class Processors {
    @Inject Seen seen;
    private final AtomicInteger generated = new AtomicInteger();

    private String work(String channel, Job job) {
      return ProcessorSignaturesTest.work(seen, channel, job);
    }

    private Message<String> work(String channel, Message<Job> job) {
      return job.withPayload(work(channel, job.getPayload()));
    }

    private static <T> Uni<T> later(Supplier<T> result) {
      return Uni.createFrom().voidItem().onItem().delayIt().by(ofMillis(1)).replaceWith(result);
    }

    @Incoming("results")
    @NonBlocking
    void collect(String result) {
      seen.add(result.substring(0, result.indexOf(' ')), result.substring(result.indexOf(' ') + 1));
    }

    @Incoming("payload")
    @Outgoing("results")
    String payload(Job job) {
      return work("payload", job);
    }

    @Incoming("unordered")
    @Outgoing("results")
    @Blocking(ordered = false)
    String unordered(Job job) {
      return work("unordered", job);
    }

    @Incoming("concurrent")
    @Outgoing("results")
    String concurrent(Job job) {
      return work("concurrent", job);
    }

    @Incoming("uni")
    @Outgoing("results")
    Uni<String> uni(Job job) {
      return later(() -> work("uni", job));
    }

    @Incoming("stage")
    @Outgoing("results")
    CompletionStage<String> stage(Job job) {
      return later(() -> work("stage", job)).subscribeAsCompletionStage();
    }

    @Incoming("message")
    @Outgoing("results")
    Message<String> message(Message<Job> job) {
      return work("message", job);
    }

    @Incoming("message-post")
    @Outgoing("results")
    @Acknowledgment(POST_PROCESSING)
    Message<String> messagePost(Message<Job> job) {
      return Message.of(work("message-post", job.getPayload()));
    }

    @Incoming("message-uni")
    @Outgoing("results")
    Uni<Message<String>> messageUni(Message<Job> job) {
      return later(() -> work("message-uni", job));
    }

    @Incoming("message-stage")
    @Outgoing("results")
    CompletionStage<Message<String>> messageStage(Message<Job> job) {
      return completedFuture(work("message-stage", job));
    }

    @Incoming("multi")
    @Outgoing("results")
    @Acknowledgment(POST_PROCESSING)
    Multi<String> multi(Job job) {
      return later(() -> work("multi", job)).toMulti();
    }

    @Incoming("builder")
    @Outgoing("results")
    @Acknowledgment(POST_PROCESSING)
    PublisherBuilder<String> builder(Job job) {
      return ReactiveStreams.of(work("builder", job));
    }

    @Incoming("message-multi")
    @Outgoing("results")
    Multi<Message<String>> messageMulti(Message<Job> job) {
      return later(() -> work("message-multi", job)).toMulti();
    }

    @Incoming("late-failure")
    @Outgoing("results")
    @Acknowledgment(POST_PROCESSING)
    Multi<String> lateFailure(Job job) {
      Uni<String> second =
          Uni.createFrom()
              .item(job)
              .onItem()
              .delayIt()
              .by(ofMillis(200))
              .map(it -> work("late-failure", it));
      return Multi.createBy()
          .concatenating()
          .streams(Multi.createFrom().item("late-failure first"), second.toMulti());
    }

    @Incoming("stream")
    @Outgoing("results")
    Multi<Message<String>> stream(Multi<Message<Job>> jobs) {
      return jobs.map(job -> work("stream", job));
    }

    @Incoming("stream-builder")
    @Outgoing("results")
    PublisherBuilder<Message<String>> streamBuilder(PublisherBuilder<Message<Job>> jobs) {
      return jobs.map(job -> work("stream-builder", job));
    }

    @Incoming("processor")
    @Outgoing("results")
    ProcessorBuilder<Message<Job>, Message<String>> processor() {
      return ReactiveStreams.<Message<Job>>builder().map(job -> work("processor", job));
    }

    @Incoming("early")
    @Outgoing("results")
    @Acknowledgment(PRE_PROCESSING)
    Multi<String> early(Multi<Job> jobs) {
      return jobs.map(job -> work("early", job));
    }

    @Incoming("keyed")
    @Outgoing("results")
    @Acknowledgment(PRE_PROCESSING)
    Multi<String> keyed(KeyedMulti<Integer, Job> jobs) {
      return jobs.map(job -> work("keyed", job));
    }

    @Incoming("skips")
    @Outgoing("results")
    String skips(Job job) {
      return job.number() == 2 ? null : work("skips", job);
    }

    @Incoming("to-memory")
    @Outgoing("after-memory")
    Job toMemory(Job job) {
      return job;
    }

    @Incoming("after-memory")
    CompletionStage<Void> afterMemory(Message<Job> job) {
      collect(work("to-memory", job.getPayload()));
      return job.ack();
    }

    @Incoming("to-memory-stream")
    @Outgoing("memory-stream")
    Job toMemoryStream(Job job) {
      return job;
    }

    @Incoming("memory-stream")
    @Outgoing("results")
    Multi<Message<String>> memoryStream(Multi<Message<Job>> jobs) {
      return jobs.map(job -> work("to-memory-stream", job));
    }

    @Outgoing("memory-beside")
    Multi<Job> once() {
      return Multi.createFrom().item(new Job(9)).onSubscription().invoke(() -> seen.add("once", 9));
    }

    @Incoming("beside-memory")
    @Incoming("memory-beside")
    @Outgoing("results")
    Multi<Message<String>> besideMemory(Multi<Message<Job>> jobs) {
      return jobs.map(job -> work("beside-memory", job));
    }

    @Incoming("decorated")
    @Outgoing("decorator")
    Job decorated(Job job) {
      return job;
    }

    @Incoming("decorator")
    void afterDecorator(String result) {
      collect(result);
    }

    @Incoming("before-memory")
    @Outgoing("results")
    String fromMemory(String text) {
      return "from-memory " + text;
    }

    @Incoming("both")
    @Outgoing("even")
    @Outgoing("odd")
    Job both(Job job) {
      return job;
    }

    @Incoming("targeted")
    @Outgoing("even")
    @Outgoing("odd")
    Targeted targeted(Job job) {
      return job.number() == 0
          ? Targeted.from(Map.of())
          : Targeted.of(job.number() % 2 == 0 ? "even" : "odd", job);
    }

    @Incoming("split")
    @Outgoing("even")
    @Outgoing("odd")
    MultiSplitter<Message<Job>, Parity> split(Multi<Message<Job>> jobs) {
      return jobs.split(
          Parity.class, job -> job.getPayload().number() % 2 == 0 ? Parity.EVEN : Parity.ODD);
    }

    @Incoming("even")
    @Incoming("odd")
    void sorted(Job job, IncomingMetadata metadata) {
      seen.add(metadata.getQueue(), job.number());
    }

    @Incoming("loop")
    @Outgoing("loop")
    Job loop(Job job) {
      seen.add("loop", job.number());
      return job.number() == 0 ? null : new Job(job.number() - 1);
    }

    @Outgoing("results")
    Multi<String> range() {
      return Multi.createFrom().range(0, 3000).map(number -> "range " + number);
    }

    @Outgoing("results")
    Multi<String> broken() {
      return Multi.createFrom()
          .item("broken only")
          .onCompletion()
          .failWith(new IllegalStateException());
    }

    @Outgoing("results")
    Multi<Message<String>> messages() {
      return Multi.createFrom().item(Message.of("messages one"));
    }

    @Outgoing("results")
    Uni<String> generate() {
      int number = generated.incrementAndGet();
      return number > 3
          ? Uni.createFrom().nothing()
          : later(() -> work("generated", new Job(number)));
    }
  }

  @ApplicationScoped
  static class Decorator implements PublisherDecorator {
    @Inject Seen seen;

    @Override
    public Multi<? extends Message<?>> decorate(
        Multi<? extends Message<?>> messages, List<String> channels, boolean connector) {
      return !connector && channels.contains("decorator")
          ? messages.map(job -> job.withPayload(work(seen, "decorated", (Job) job.getPayload())))
          : messages;
    }
  }

  @ApplicationScoped
  static class ByNumber implements KeyValueExtractor {
    @Override
    public boolean canExtract(Message<?> first, Type keyType, Type valueType) {
      return true;
    }

    @Override
    public Object extractKey(Message<?> message, Type keyType) {
      return ((Job) message.getPayload()).number();
    }

    @Override
    public Object extractValue(Message<?> message, Type valueType) {
      return message.getPayload();
    }
  }
}
