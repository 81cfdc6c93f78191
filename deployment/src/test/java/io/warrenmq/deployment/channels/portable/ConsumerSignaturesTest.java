package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.NONE;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.POST_PROCESSING;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.PRE_PROCESSING;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.vertx.core.Context;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.streams.operators.ReactiveStreams;
import org.eclipse.microprofile.reactive.streams.operators.SubscriberBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each consumer fails at its first sight of a job that says so. */
class ConsumerSignaturesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          quarkus.warren.defaults.backoff.initial=20ms
          quarkus.log.console.level=OFF
          smallrye.messaging.worker.named.max-concurrency=2
          """);

  record Job(int number, boolean fails) {}

  @Inject Warren warren;
  @Inject Seen seen;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "error",
        "checked",
        "non-blocking",
        "unordered",
        "named-pool",
        "virtual",
        "uni",
        "uni-throws",
        "blocking-uni",
        "stage",
        "message-uni",
        "message-stage",
        "message-post",
        "message-blocking",
        "no-ack-strategy",
        "with-metadata",
        "generic-payload",
        "two-a",
        "two-b",
        "subscriber",
        "message-subscriber",
        "subscriber-builder"
      })
  void aFailureIsRetriedAndTheChannelLives(String channel) {
    List<Job> jobs = List.of(new Job(1, false), new Job(2, true), new Job(3, false));
    jobs.forEach(job -> await(warren.queue(channel).send(job)));

    assertThat(seen.await(channel, 3)).containsExactlyInAnyOrderElementsOf(jobs);
    assertThat(seen.now(channel + " failed")).hasSize(1);
    awaitDrained(channel);
  }

  @Test
  void aHandlerThatAcksBeforehandIsNotRetried() {
    await(warren.queue("pre").send(new Job(1, true)));
    await(warren.queue("pre").send(new Job(2, false)));

    seen.await("pre", 1);
    awaitDrained("pre");
    assertThat(seen.now("pre")).containsExactly(new Job(2, false));
  }

  @Test
  void aPlainHandlerRunsOnAWorkerAndANonBlockingOneOnAnEventLoop() {
    List.of("on-worker", "on-loop", "on-named").forEach(it -> await(warren.queue(it).send("x")));

    assertThat(seen.await("on-worker", 1)).containsExactly(true);
    assertThat(seen.await("on-loop", 1)).containsExactly(true);
    assertThat(seen.await("on-named", 1).get(0)).asString().startsWith("named");
  }

  @ApplicationScoped
  static class Consumers {
    @Inject Seen seen;

    private void work(String channel, Job job) {
      if (job.fails() && seen.now(channel + " failed").isEmpty()) {
        seen.add(channel + " failed", job);
        throw new IllegalStateException("first sight");
      }
      seen.add(channel, job);
    }

    private Uni<Void> later(String channel, Job job) {
      return Uni.createFrom()
          .voidItem()
          .onItem()
          .delayIt()
          .by(ofMillis(1))
          .invoke(() -> work(channel, job));
    }

    @Incoming("plain")
    void plain(Job job) {
      work("plain", job);
    }

    @Incoming("error")
    void error(Job job) {
      try {
        work("error", job);
      } catch (IllegalStateException e) {
        throw new AssertionError(e);
      }
    }

    @Incoming("checked")
    void checked(Job job) throws IOException {
      try {
        work("checked", job);
      } catch (IllegalStateException e) {
        throw new IOException(e);
      }
    }

    @Incoming("non-blocking")
    @NonBlocking
    void nonBlocking(Job job) {
      work("non-blocking", job);
    }

    @Incoming("unordered")
    @Blocking(ordered = false)
    void unordered(Job job) {
      work("unordered", job);
    }

    @Incoming("named-pool")
    @Blocking(value = "named", ordered = false)
    void namedPool(Job job) {
      work("named-pool", job);
    }

    @Incoming("virtual")
    @RunOnVirtualThread
    void virtual(Job job) {
      work("virtual", job);
    }

    @Incoming("uni")
    Uni<Void> uni(Job job) {
      return later("uni", job);
    }

    @Incoming("uni-throws")
    Uni<Void> uniThrows(Job job) {
      work("uni-throws", job);
      return Uni.createFrom().voidItem();
    }

    @Incoming("blocking-uni")
    @Blocking
    Uni<Void> blockingUni(Job job) {
      return later("blocking-uni", job);
    }

    @Incoming("stage")
    CompletionStage<Void> stage(Job job) {
      return later("stage", job).subscribeAsCompletionStage();
    }

    @Incoming("message-uni")
    Uni<Void> messageUni(Message<Job> job) {
      return later("message-uni", job.getPayload())
          .chain(() -> Uni.createFrom().completionStage(job.ack()));
    }

    @Incoming("message-stage")
    CompletionStage<Void> messageStage(Message<Job> job) {
      work("message-stage", job.getPayload());
      return job.ack();
    }

    @Incoming("message-post")
    @Acknowledgment(POST_PROCESSING)
    Uni<Void> messagePost(Message<Job> job) {
      return later("message-post", job.getPayload());
    }

    @Incoming("message-blocking")
    @Blocking
    CompletionStage<Void> messageBlocking(Message<Job> job) {
      work("message-blocking", job.getPayload());
      return job.ack();
    }

    @Incoming("no-ack-strategy")
    @Acknowledgment(NONE)
    void noAckStrategy(Job job) {
      work("no-ack-strategy", job);
    }

    @Incoming("pre")
    @Acknowledgment(PRE_PROCESSING)
    void pre(Job job) {
      work("pre", job);
    }

    @Incoming("with-metadata")
    void withMetadata(Job job, IncomingMetadata metadata) {
      work(metadata.getQueue(), job);
    }

    @Incoming("generic-payload")
    void genericPayload(GenericPayload<Job> job) {
      work("generic-payload", job.getPayload());
    }

    @Incoming("two-a")
    @Incoming("two-b")
    void two(Job job, Optional<IncomingMetadata> metadata) {
      work(metadata.orElseThrow().getQueue(), job);
    }

    @Incoming("subscriber")
    Flow.Subscriber<Job> subscriber() {
      return new OneAtATime<>(job -> work("subscriber", job));
    }

    @Incoming("message-subscriber")
    Flow.Subscriber<Message<Job>> messageSubscriber() {
      return new OneAtATime<>(
          job -> {
            work("message-subscriber", job.getPayload());
            job.ack();
          });
    }

    @Incoming("subscriber-builder")
    SubscriberBuilder<Job, Void> subscriberBuilder() {
      return ReactiveStreams.<Job>builder().forEach(job -> work("subscriber-builder", job));
    }

    @Incoming("on-worker")
    void onWorker(String ignored) {
      seen.add("on-worker", Context.isOnWorkerThread() && VertxContext.isOnDuplicatedContext());
    }

    @Incoming("on-loop")
    @NonBlocking
    void onLoop(String ignored) {
      seen.add("on-loop", Context.isOnEventLoopThread() && VertxContext.isOnDuplicatedContext());
    }

    @Incoming("on-named")
    @Blocking("named")
    void onNamed(String ignored) {
      seen.add("on-named", Thread.currentThread().getName());
    }
  }

  static final class OneAtATime<T> implements Flow.Subscriber<T> {
    private final Consumer<T> work;
    private Flow.Subscription subscription;

    OneAtATime(Consumer<T> work) {
      this.work = work;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      this.subscription = subscription;
      subscription.request(1);
    }

    @Override
    public void onNext(T item) {
      work.accept(item);
      subscription.request(1);
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}
  }
}
