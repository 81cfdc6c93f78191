package io.warrenmq.deployment.support;

import io.warrenmq.IncomingMetadata;
import io.warrenmq.TestClock;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Notes each delivery that a test's handlers get, and then does what the test has scripted. */
@Singleton
public class Inbox {
  public record Seen(String payload, IncomingMetadata metadata, Instant at) {}

  @Inject TestClock clock;

  private final List<Seen> seen = new CopyOnWriteArrayList<>();
  private final Map<String, Consumer<IncomingMetadata>> scripts = new ConcurrentHashMap<>();
  private final List<Hold> holds = new CopyOnWriteArrayList<>();

  public void accept(String payload, IncomingMetadata metadata) {
    seen.add(new Seen(payload, metadata, clock.now()));
    scripts.getOrDefault(payload, ignored -> {}).accept(metadata);
  }

  public void on(String payload, Consumer<IncomingMetadata> script) {
    scripts.put(payload, script);
  }

  public void failOn(String payload, int times) {
    AtomicInteger left = new AtomicInteger(times);
    on(
        payload,
        metadata -> {
          if (left.getAndDecrement() > 0) {
            throw new IllegalStateException("no luck with " + payload);
          }
        });
  }

  /** Keeps the next delivery of this payload in its handler until the test lets go. */
  public Hold hold(String payload) {
    Hold hold = new Hold();
    holds.add(hold);
    on(
        payload,
        metadata -> {
          scripts.remove(payload);
          hold.entered.complete(null);
          hold.released.join();
        });
    return hold;
  }

  public List<Seen> seen() {
    return seen;
  }

  public List<String> payloads() {
    return seen.stream().map(Seen::payload).toList();
  }

  void releaseAll() {
    holds.forEach(Hold::succeed);
  }

  void clear() {
    seen.clear();
    scripts.clear();
    holds.clear();
  }

  public static final class Hold {
    private final CompletableFuture<Void> entered = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    public void awaitHandler() {
      entered.orTimeout(1, TimeUnit.MINUTES).join();
    }

    public void succeed() {
      released.complete(null);
    }

    public void fail() {
      released.completeExceptionally(new IllegalStateException("let go with a failure"));
    }
  }
}
