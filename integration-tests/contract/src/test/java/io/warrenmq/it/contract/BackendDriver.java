package io.warrenmq.it.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Sends to back ends and consumes from them. Each test has names of its own. */
public abstract class BackendDriver {
  public static final Duration MAX_WAIT = Duration.ofSeconds(60);
  public static final Outcome FAILED = new Outcome.Retry("boom", null);
  public static final Outcome REJECTED = new Outcome.DeadLetter(DeathReason.REJECTED, "no");

  public final String queue = "q-" + UUID.randomUUID();
  public final String exchange = "x-" + UUID.randomUUID();
  public final Map<String, QueuePolicy> policies = new ConcurrentHashMap<>();
  private final List<Backend> opened = new ArrayList<>();

  @AfterEach
  protected void closeBackends() {
    opened.forEach(Backend::close);
  }

  /** Declares the topology on a back end that has just opened, and closes it after the test. */
  protected <B extends Backend> B declared(B backend, Topology topology) {
    opened.add(backend);
    get(backend.declare(topology));
    get(backend.prune(topology));
    return backend;
  }

  public static ConditionFactory await() {
    return Awaitility.await().atMost(MAX_WAIT).pollInterval(Duration.ofMillis(25));
  }

  public static <T> T get(CompletableFuture<T> future) {
    return future.orTimeout(MAX_WAIT.toSeconds(), TimeUnit.SECONDS).join();
  }

  public static AbstractThrowableAssert<?, ?> assertFails(CompletableFuture<?> future) {
    return assertThatThrownBy(() -> get(future)).cause();
  }

  public static Topology queues(String... names) {
    return new Topology(Set.of(names), Map.of(), Set.of());
  }

  public Topology bound(ExchangeType type, Binding... bindings) {
    Set<String> queues = Stream.of(bindings).map(Binding::queue).collect(Collectors.toSet());
    return new Topology(queues, Map.of(exchange, type), Set.of(bindings));
  }

  public static QueuePolicy attempts(int max, Duration backoff) {
    return new QueuePolicy(
        new RetryPolicy(max, backoff, 2, Duration.ofHours(1), 0),
        Duration.ofMinutes(30),
        null,
        null,
        null,
        QueuePolicy.UNLIMITED,
        null);
  }

  public static QueuePolicy policy(
      Duration lease, Destination deadLetters, Duration ttl, long maxLength) {
    RetryPolicy retry = new RetryPolicy(3, Duration.ofMillis(50), 1, Duration.ofHours(1), 0);
    return new QueuePolicy(retry, lease, deadLetters, null, ttl, maxLength, null);
  }

  public static Envelope envelope(String body, OutgoingMetadata metadata) {
    return Envelope.of(body.getBytes(UTF_8), "text/plain", "", metadata);
  }

  public static OutgoingMetadata delay(long millis) {
    return OutgoingMetadata.ofDelay(Duration.ofMillis(millis));
  }

  public CompletableFuture<MessageId> send(Backend backend, String body) {
    return send(backend, body, Envelope.NO_METADATA);
  }

  public CompletableFuture<MessageId> send(
      Backend backend, String body, OutgoingMetadata metadata) {
    return send(backend.sender(Destination.queue(queue), WhenFull.FAIL), body, metadata);
  }

  public CompletableFuture<MessageId> publish(
      Backend backend, String body, OutgoingMetadata.Builder metadata) {
    return send(
        backend.sender(Destination.exchange(exchange), WhenFull.FAIL), body, metadata.build());
  }

  public static CompletableFuture<MessageId> send(
      Sender sender, String body, OutgoingMetadata metadata) {
    CompletableFuture<MessageId> result = new CompletableFuture<>();
    sender.send(
        envelope(body, metadata),
        new Confirm() {
          @Override
          public void stored(MessageId id) {
            result.complete(id);
          }

          @Override
          public void refused(WarrenException reason) {
            result.completeExceptionally(reason);
          }
        });
    return result;
  }

  public CompletableFuture<MessageId> sendIn(Transaction transaction, String body) {
    return send(transaction.sender(Destination.queue(queue)), body, Envelope.NO_METADATA);
  }

  public static QueueStats stats(Backend backend, String name) {
    return get(backend.administration().stats(Destination.queue(name)));
  }

  public static String body(Delivery delivery) {
    return new String(delivery.envelope().body(), UTF_8);
  }

  /** A consumer whose deliveries the test takes by hand. */
  public static final class Reader {
    public final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    public final Subscription subscription;

    public Reader(Backend backend, String queue) {
      this(backend, queue, 256);
    }

    public Reader(Backend backend, String queue, int prefetch) {
      subscription = backend.subscribe(queue, prefetch, deliveries::add);
      subscription.request(Long.MAX_VALUE);
    }

    public Delivery next() {
      try {
        Delivery delivery = deliveries.poll(MAX_WAIT.toSeconds(), TimeUnit.SECONDS);
        assertThat(delivery).as("the next delivery").isNotNull();
        return delivery;
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    public Delivery next(Outcome outcome) {
      Delivery delivery = next();
      assertThat(delivery.claim(() -> {})).isTrue();
      assertThat(delivery.settle(outcome)).isTrue();
      return delivery;
    }

    public String ack() {
      return body(next(Outcome.ACK));
    }

    public List<String> ack(int count) {
      return Stream.generate(this::ack).limit(count).toList();
    }
  }
}
