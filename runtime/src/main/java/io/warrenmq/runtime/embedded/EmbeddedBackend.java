package io.warrenmq.runtime.embedded;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

import io.warrenmq.Feature;
import io.warrenmq.TestClock;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.ability.Backups;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.Inspection;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.ability.MessageExport;
import io.warrenmq.runtime.backend.ability.Pausing;
import io.warrenmq.runtime.backend.ability.QueueMoves;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.admin.BrokerAdministration;
import io.warrenmq.runtime.embedded.admin.BrokerBackups;
import io.warrenmq.runtime.embedded.admin.BrokerMonitor;
import io.warrenmq.runtime.embedded.admin.Exporter;
import io.warrenmq.runtime.embedded.admin.Inspector;
import io.warrenmq.runtime.embedded.delivery.PendingSubscription;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.embedded.loop.Time;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The embedded back end. Any thread may call it, and the work happens in the {@link Engine}. */
public final class EmbeddedBackend implements Backend {
  /** How long a stop waits for a disk that does not answer. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

  private final Engine engine;
  private final BrokerAdministration administration;
  private final Abilities abilities;
  private final Runnable awaitStop;

  /** {@code awaitStop} returns once the engine has stopped and its files are closed. */
  EmbeddedBackend(Engine engine, Executor copier, Runnable awaitStop) {
    this.engine = engine;
    this.awaitStop = awaitStop;
    Backups backups =
        new BrokerBackups(engine.calls, engine.loop.mailbox, engine.journal, engine.writer, copier);
    administration =
        new BrokerAdministration(
            engine.calls,
            engine.entries,
            engine.registry,
            engine.counts,
            engine.scanner,
            engine.keyChanges,
            engine.bulk,
            backups);
    Inspection inspection =
        new Inspector(
            engine.calls,
            engine.entries,
            engine.registry,
            engine.counts,
            engine.scanner,
            engine.keyChanges,
            engine.writer);
    MessageExport export =
        new Exporter(
            engine.loop,
            engine.calls,
            engine.entries,
            engine.registry,
            engine.scanner,
            engine.writer);
    Abilities always =
        Abilities.of("embedded", Feature.GROUPS, Feature.RATE_LIMIT, Feature.EXTEND_LEASE)
            .with(KeyOperations.class, administration)
            .with(Browsing.class, administration)
            .with(Pausing.class, administration)
            .with(QueueMoves.class, administration)
            .with(Backups.class, administration)
            .with(Inspection.class, inspection)
            .with(MessageExport.class, export);
    abilities =
        engine.loop.time instanceof AdjustableTime time
            ? always.with(TestClock.class, new SteppingTestClock(engine, time))
            : always;
  }

  /** Locks the directory, making it if need be, and recovers what is stored there. */
  public static EmbeddedBackend open(Path directory, BrokerSettings settings) {
    return open(directory, settings, Time.SYSTEM);
  }

  /**
   * As {@link #open(Path, BrokerSettings)}. An {@link AdjustableTime} gives a {@link #testClock}.
   */
  public static EmbeddedBackend open(Path directory, BrokerSettings settings, Time time) {
    try {
      return start(FileDisk.lock(directory), settings, time, STOP_TIMEOUT);
    } catch (IOException | UncheckedIOException e) {
      throw new WarrenException(
          "Cannot open the data directory %s: %s. Make it a directory that this user can write to, or set quarkus.warren.directory"
              .formatted(directory.toAbsolutePath(), e),
          e);
    }
  }

  static EmbeddedBackend start(Disk disk, BrokerSettings settings, Time time, Duration stopTimeout)
      throws IOException {
    Mailbox mailbox = new Mailbox();
    BrokerThreads threads = new BrokerThreads(mailbox);
    Runnable awaitStop =
        () -> {
          if (threads.join(stopTimeout)) {
            closeFiles(disk);
          } else {
            // The lock must outlast every write, so the files stay open until the process ends.
            String reason =
                "The disk did not answer within %d ms of the stop"
                    .formatted(stopTimeout.toMillis());
            mailbox.abort(new WarrenException(reason));
            LOG.errorf("%s. Warren has stopped waiting; all that it confirmed is stored", reason);
          }
        };
    try {
      Journal.Parts parts =
          new Journal.Parts(disk, JournalSizes.DEFAULT, threads.workers(), new SecureRandom());
      Engine engine = new Engine(settings, time, parts, mailbox);
      threads.start(engine);
      return new EmbeddedBackend(engine, threads.backups(), awaitStop);
    } catch (IOException | RuntimeException | Error e) {
      awaitStop.run();
      throw e;
    }
  }

  private static void closeFiles(Disk disk) {
    try {
      disk.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public TestClock testClock() {
    return abilities.require(TestClock.class, "Outside tests and dev mode, the test clock");
  }

  public ListenerApi listenerApi() {
    return new ListenerApi(engine);
  }

  public BrokerStatus status() {
    return engine.status;
  }

  @Override
  public CompletableFuture<Void> declare(Topology topology) {
    return engine.calls.run(() -> engine.registry.declare(topology));
  }

  @Override
  public CompletableFuture<List<Binding>> prune(Topology declared) {
    return engine.calls.ask(() -> engine.registry.prune(declared));
  }

  @Override
  public CompletableFuture<Void> declareTemporary(String queue, List<Binding> bindings) {
    return engine.calls.run(() -> engine.registry.declareTemporary(queue, bindings));
  }

  @Override
  public Sender sender(Destination destination, WhenFull whenFull) {
    return engine.senders.forApplication(destination, whenFull);
  }

  /** A sender that enforces {@code max-unconfirmed-bytes}, which others leave to the caller. */
  public Sender limitedSender(Destination destination) {
    return engine.senders.limited(destination);
  }

  @Override
  public Subscription subscribe(String queue, int prefetch, Consumer<Delivery> receiver) {
    PendingSubscription subscription =
        new PendingSubscription(
            () ->
                QueueDeliveries.of(engine.registry.ensureQueue(queue))
                    .consumers
                    .joinLocal(prefetch, receiver));
    engine.loop.mailbox.post(subscription);
    return subscription;
  }

  @Override
  public Transaction join() {
    return engine.newTransaction();
  }

  @Override
  public BrokerAdministration administration() {
    return administration;
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  @Override
  public Monitor monitor() {
    return new BrokerMonitor(
        engine.calls,
        engine.registry,
        engine.counts,
        engine.journal,
        engine.commits.syncs,
        engine.status);
  }

  @Override
  public CompletableFuture<Void> stopDeliveries() {
    return engine.calls.run(engine::stopDeliveries);
  }

  @Override
  public void close() {
    engine.requestClose();
    awaitStop.run();
  }
}
