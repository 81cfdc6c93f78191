package io.warrenmq.runtime.embedded;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A program that keeps its heap full while a broker is at work. It throws if a caller hangs. */
final class FullHeap {
  static final String STOPPED = "This round stopped the store";

  private static final int ROUNDS = 3;
  private static final int SENDS = 2000;
  private static final long FULL_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  /** A chain of arrays, each of which starts with the one before. */
  private static Object[] filler;

  private FullHeap() {}

  public static void main(String[] arguments) throws Exception {

    for (int round = 0; round < ROUNDS; round++) {
      try (EmbeddedBackend broker =
          EmbeddedBackend.open(Path.of(arguments[0]), BrokerSettings.defaults())) {
        run(broker);
        if (broker.status().failure().isPresent()) {
          System.out.println(STOPPED);
        }
      }
    }
  }

  private static void run(EmbeddedBackend broker) throws Exception {
    broker.subscribe("q", 16, delivery -> delivery.settle(Outcome.ACK)).request(Long.MAX_VALUE);
    List<CompletableFuture<?>> calls = new ArrayList<>();
    for (int i = 0; i < SENDS; i++) {
      // The delays keep the broker at work for as long as the heap is full.
      OutgoingMetadata delay = OutgoingMetadata.ofDelay(Duration.ofMillis(i));
      calls.add(Client.send(broker, Destination.queue("q"), "m", delay));
    }
    calls.add(broker.administration().queues());

    keepTheHeapFull();

    calls.add(Client.send(broker, "q", "afterwards"));
    for (CompletableFuture<?> call : calls) {
      Throwable failure = call.handle((value, cause) -> cause).get(30, TimeUnit.SECONDS);
      if (failure != null && broker.monitor().condition().failure() == null) {
        throw new AssertionError("A call failed, and the store seems well", failure);
      }
    }
  }

  private static void keepTheHeapFull() {
    fill();
    for (long start = System.nanoTime(); System.nanoTime() - start < FULL_NANOS; ) {
      fill();
    }
    filler = null;
  }

  private static void fill() {
    for (int length = 1 << 16; length > 0; ) {
      try {
        Object[] next = new Object[length];
        next[0] = filler;
        filler = next;
      } catch (OutOfMemoryError e) {
        length /= 16;
      }
    }
  }
}
