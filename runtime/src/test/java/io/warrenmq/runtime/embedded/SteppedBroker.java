package io.warrenmq.runtime.embedded;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.admin.BrokerAdministration;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.support.Micros;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** The real broker with no threads: each step runs one of them a little, in a seeded order. */
final class SteppedBroker {
  /** So small that segments roll and compaction runs all the time. */
  static final JournalSizes TINY = new JournalSizes(4096, 8192, 512);

  /** Covers the lazy sync and the wait for a spare, and no timer that repeats for good. */
  private static final long BRIEF_WAIT = 45 * Micros.MILLISECOND;

  private static final int MOST_STEPS = 200_000;

  final Engine engine;
  final EmbeddedBackend broker;
  final BrokerAdministration admin;
  final ManualTime time;

  /** Runs after each step. */
  Runnable watcher = () -> {};

  private final RandomGenerator random;
  private final List<ArrayDeque<Runnable>> workers = new ArrayList<>();

  /** How often each worker, and last the broker's thread, gets the processor. */
  private final int[] weights;

  SteppedBroker(
      Disk disk,
      JournalSizes sizes,
      BrokerSettings settings,
      ManualTime time,
      RandomGenerator random) {
    this.time = time;
    this.random = random;
    Mailbox mailbox = new Mailbox();
    Executor post = worker();
    DiskExecutors threads =
        new DiskExecutors(
            worker(), worker(), worker(), done -> post.execute(() -> mailbox.complete(done)));
    try {
      engine = new Engine(settings, time, new Journal.Parts(disk, sizes, threads, random), mailbox);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    broker = new EmbeddedBackend(engine, worker(), () -> runUntil(engine.loop::isStopped));
    admin = broker.administration();
    weights = IntStream.rangeClosed(0, workers.size()).map(i -> 1 << random.nextInt(6)).toArray();
  }

  static SteppedBroker open(Disk disk, BrokerSettings settings, ManualTime time) {
    return new SteppedBroker(disk, TINY, settings, time, new SplittableRandom(1));
  }

  static SteppedBroker open(Disk disk, BrokerSettings settings) {
    return open(disk, settings, new ManualTime());
  }

  static SimulatedDisk newDisk() {
    return new SimulatedDisk(new SplittableRandom(1));
  }

  private Executor worker() {
    ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    workers.add(tasks);
    return tasks::add;
  }

  /** Returns false if no thread has anything to do. */
  boolean step() {
    int chosen = -1;
    int total = 0;
    for (int i = 0; i < weights.length; i++) {
      if (i < workers.size() ? !workers.get(i).isEmpty() : needsATurn()) {
        total += weights[i];
        chosen = random.nextInt(total) < weights[i] ? i : chosen;
      }
    }
    if (chosen == workers.size()) {
      engine.turn();
    } else if (chosen >= 0) {
      workers.get(chosen).removeFirst().run();
    }
    watcher.run();
    return chosen >= 0;
  }

  private boolean needsATurn() {
    return !engine.loop.isStopped()
        && (engine.hasWork()
            || engine.loop.microsToNextChange() == 0
            || engine.loop.realTimers.microsToNext() == 0);
  }

  private boolean stepOrWait() {
    if (step()) {
      return true;
    }
    long wait = engine.loop.realTimers.microsToNext();
    boolean waits = wait <= BRIEF_WAIT && !engine.loop.isStopped();
    time.real += waits ? wait : 0;
    return waits;
  }

  /** Returns false if all came to rest first. */
  boolean runUntil(BooleanSupplier done) {
    for (int steps = 0; !done.getAsBoolean(); steps++) {
      if (steps == MOST_STEPS) {
        throw new AssertionError("The broker does not come to rest");
      }
      if (!stepOrWait()) {
        return done.getAsBoolean();
      }
    }
    return true;
  }

  void rest() {
    runUntil(() -> false);
  }

  /** Throws what the call failed with. */
  <T> T await(CompletableFuture<T> call) {
    if (!runUntil(call::isDone)) {
      throw new AssertionError("A call got no answer");
    }
    try {
      return call.join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }

  /** Lets time pass for the broker's housekeeping alone. */
  void idle(Duration duration) {
    time.real += Micros.of(duration);
    rest();
  }

  /** Moves all three clocks. */
  void advance(Duration duration) {
    time.wall += Micros.of(duration);
    time.steady += Micros.of(duration);
    idle(duration);
  }

  /** Runs the workers and their completions, but takes no turn. */
  void runWorkers() {
    for (boolean any = true; any; ) {
      any = false;
      for (ArrayDeque<Runnable> tasks : workers) {
        for (; !tasks.isEmpty(); any = true) {
          tasks.removeFirst().run();
        }
      }
      for (Runnable done; (done = engine.loop.mailbox.pollCompletion()) != null; any = true) {
        done.run();
      }
    }
  }

  MessageId send(String queue, String body) {
    return send(queue, body, Envelope.NO_METADATA);
  }

  MessageId send(String queue, String body, OutgoingMetadata metadata) {
    return await(Client.send(broker, Destination.queue(queue), body, metadata));
  }

  QueueStats stats(String queue) {
    return await(admin.stats(Destination.queue(queue)));
  }

  List<MessageView> browse(Destination destination, MessageState state) {
    List<MessageView> all = new ArrayList<>();
    Browsing.Pages pages = admin.browse(destination, state);
    while (all.addAll(await(pages.next()))) {}
    return all;
  }

  List<String> bodies(String queue, MessageState state) {
    return browse(Destination.queue(queue), state).stream().map(Client::text).toList();
  }

  /** A consumer with no bound on its credit. Its deliveries collect in the result. */
  Deque<Delivery> consume(String queue, int prefetch) {
    Deque<Delivery> deliveries = new ArrayDeque<>();
    broker.subscribe(queue, prefetch, deliveries::add).request(Long.MAX_VALUE);
    rest();
    return deliveries;
  }

  /** Claims and acks until no more come, and returns the bodies. */
  List<String> drain(Deque<Delivery> deliveries) {
    List<String> bodies = new ArrayList<>();
    while (runUntil(() -> !deliveries.isEmpty())) {
      Delivery delivery = deliveries.removeFirst();
      if (delivery.claim(() -> {})) {
        bodies.add(Client.text(delivery));
        delivery.settle(Outcome.ACK);
      }
    }
    return bodies;
  }
}
