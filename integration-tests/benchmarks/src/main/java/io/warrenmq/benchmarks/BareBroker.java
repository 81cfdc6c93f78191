package io.warrenmq.benchmarks;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Warren's broker with default settings and no connector. One thread plays every consumer. */
final class BareBroker implements AutoCloseable {
  static final Destination WORK = Destination.queue("work");

  private static final int PREFETCH = 256;

  private record Handed(Delivery delivery, Consumer<Delivery> handler) {}

  final Backend broker;
  final Administration administration;

  private final ConcurrentLinkedQueue<Handed> inbox = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean idle = new AtomicBoolean();
  private final Thread consumer = new Thread(this::handleForever, "consumer");

  BareBroker(Path directory) {
    this(EmbeddedBackend.open(directory, BrokerSettings.defaults()));
  }

  BareBroker(Backend broker) {
    this.broker = broker;
    administration = broker.administration();
    consumer.setDaemon(true);
    consumer.start();
  }

  private void handleForever() {
    while (true) {
      Handed next = inbox.poll();
      if (next == null) {
        idle.set(true);
        if (inbox.isEmpty()) {
          LockSupport.park();
        }
        idle.set(false);
      } else if (next.delivery().claim(() -> {})) {
        next.handler().accept(next.delivery());
      }
    }
  }

  /** The handler settles. */
  Subscription subscribe(String queue, int prefetch, Consumer<Delivery> handler) {
    Subscription subscription =
        broker.subscribe(
            queue,
            prefetch,
            delivery -> {
              inbox.add(new Handed(delivery, handler));
              if (idle.get() && idle.getAndSet(false)) {
                LockSupport.unpark(consumer);
              }
            });
    subscription.request(Long.MAX_VALUE);
    return subscription;
  }

  Subscription consume(String queue, Consumer<byte[]> handler) {
    return subscribe(
        queue,
        PREFETCH,
        delivery -> {
          handler.accept(delivery.envelope().body());
          delivery.settle(Outcome.ACK);
        });
  }

  Pipe.Opener pipe(int subscribers) {
    return handler -> {
      if (subscribers == 1) {
        consume(WORK.name(), handler);
        return pipeTo(WORK);
      }
      Set<Binding> bindings =
          IntStream.range(0, subscribers)
              .mapToObj(i -> Binding.of("all", "work" + i, ""))
              .collect(Collectors.toSet());
      broker.declare(new Topology(Set.of(), Map.of("all", ExchangeType.FANOUT), bindings)).join();
      bindings.forEach(binding -> consume(binding.queue(), handler));
      return pipeTo(Destination.exchange("all"));
    };
  }

  Pipe pipeTo(Destination destination) {
    Sender sender = sender(destination);
    return (body, delay, confirmed) -> send(sender, body, Pipe.metadataOf(delay), confirmed);
  }

  Sender sender(Destination destination) {
    return broker.sender(destination, WhenFull.FAIL);
  }

  static void send(Sender sender, byte[] body, OutgoingMetadata metadata, Runnable confirmed) {
    sender.send(
        Envelope.of(body, null, "", metadata),
        new Confirm() {
          @Override
          public void stored(MessageId id) {
            confirmed.run();
          }

          @Override
          public void refused(WarrenException reason) {
            Pipe.failTrial(reason);
          }
        });
  }

  /** Sends this many to a destination, and returns sends a second. */
  double fill(Destination destination, int count, IntFunction<OutgoingMetadata> metadata) {
    Sender sender = sender(destination);
    byte[] body = Workloads.body();
    return Workloads.windowed(count, (i, done) -> send(sender, body, metadata.apply(i), done));
  }

  /** The longest trip through another queue, in milliseconds, while the work goes on. */
  double longestTripDuring(Runnable work) {
    Semaphore arrived = new Semaphore(0);
    Subscription subscription = consume("bystander", body -> arrived.release());
    Pipe pipe = pipeTo(Destination.queue("bystander"));
    byte[] body = Workloads.body();
    CompletableFuture<Void> working =
        CompletableFuture.runAsync(work, task -> new Thread(task).start());
    double longest = 0;
    while (!working.isDone()) {
      long start = System.nanoTime();
      pipe.send(body, Duration.ZERO, () -> {});
      arrived.acquireUninterruptibly();
      longest = Math.max(longest, Workloads.secondsSince(start));
      LockSupport.parkNanos(1_000_000);
    }
    working.join();
    subscription.close();
    return longest * 1000;
  }

  static void check(String what, long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException("Expected " + expected + " " + what + ", but found " + found);
    }
  }

  @Override
  public void close() {
    broker.close();
  }
}
