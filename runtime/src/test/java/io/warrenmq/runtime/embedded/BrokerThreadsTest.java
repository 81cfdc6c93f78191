package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Senders, consumers, an operator and the stop, each on a thread of its own. */
@Timeout(120)
class BrokerThreadsTest {
  private static final Destination QUEUE = Destination.queue("q");

  @RegisterExtension final BrokerLog log = new BrokerLog();
  @TempDir Path directory;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<MessageId> acked = ConcurrentHashMap.newKeySet();

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
  }

  private EmbeddedBackend open() {
    return EmbeddedBackend.open(directory.resolve("store"), BrokerSettings.defaults());
  }

  private static List<CompletableFuture<MessageId>> send(EmbeddedBackend broker, int count) {
    return IntStream.range(0, count).mapToObj(i -> Client.send(broker, "q", "m")).toList();
  }

  /** In the order that they end, since the others may wait for good on one that has failed. */
  private void runAll(List<Callable<Void>> tasks) throws Exception {
    CompletionService<Void> ended = new ExecutorCompletionService<>(threads);
    for (Callable<Void> task : tasks) {
      var unused = ended.submit(task);
    }
    for (int left = tasks.size(); left > 0; left--) {
      ended.take().get();
    }
  }

  @Test
  void eachMessageIsAckedOnceWhileConsumersComeAndGoAndTheQueueIsPausedAndResumed()
      throws Exception {
    int count = 20_000;
    try (EmbeddedBackend broker = open()) {
      // Else the first pause could come before the first consumer has made the queue.
      broker.declare(new Topology(Set.of("q"), Map.of(), Set.of())).get();
      List<Callable<Void>> tasks = new ArrayList<>();
      IntStream.range(0, 4).forEach(seed -> tasks.add(() -> consume(broker, seed, count)));
      tasks.add(
          () -> {
            for (int i = 0; i < 100; i++) {
              broker.administration().setPaused(QUEUE, true).get();
              broker.administration().setPaused(QUEUE, false).get();
              send(broker, count / 100).forEach(CompletableFuture::join);
            }
            return null;
          });
      runAll(tasks);
    }
    try (EmbeddedBackend broker = open()) {
      assertThat(Client.exportPage(broker).get()).isEmpty();
    }
  }

  private Void consume(EmbeddedBackend broker, int seed, int count) throws InterruptedException {
    SplittableRandom random = new SplittableRandom(seed);
    List<Outcome> again =
        List.of(
            Outcome.RELEASE,
            new Outcome.Requeue(Duration.ZERO),
            new Outcome.Retry("again", Duration.ZERO));
    while (acked.size() < count) {
      BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
      Subscription subscription = broker.subscribe("q", 1 << random.nextInt(9), inbox::add);
      subscription.request(Long.MAX_VALUE);
      for (int left = random.nextInt(1000); left > 0 && acked.size() < count; left--) {
        Delivery delivery = inbox.poll(10, TimeUnit.MILLISECONDS);
        if (delivery == null || !delivery.claim(() -> {})) {
          continue;
        }
        Outcome outcome = random.nextInt(10) > 0 ? Outcome.ACK : again.get(random.nextInt(3));
        assertThat(delivery.settle(outcome)).isTrue();
        assertThat(outcome != Outcome.ACK || acked.add(delivery.id())).isTrue();
      }
      subscription.close();
    }
    return null;
  }

  /** No ack wakes the queue here, so each refill depends on the buffer asking for it. */
  @Test
  void aConsumerThatAcksOnlyAtTheEndGetsTheWholeBacklog() throws Exception {
    int count = 20_000;
    try (EmbeddedBackend broker = open()) {
      send(broker, count).forEach(CompletableFuture::join);
      BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
      Subscription subscription = broker.subscribe("q", count, inbox::add);
      for (int i = 0; i < count; i++) {
        subscription.request(1);
        assertThat(inbox.take().claim(() -> {})).isTrue();
      }
    }
  }

  @Test
  void aStopUnderLoadAnswersEverySendAndKeepsJustTheConfirmed() throws Exception {
    long confirmed = 0;
    for (int round = 0; round < 10; round++) {
      EmbeddedBackend broker = open();
      List<Future<List<CompletableFuture<MessageId>>>> senders =
          IntStream.range(0, 3).mapToObj(i -> threads.submit(() -> send(broker, 3000))).toList();
      Client.send(broker, "other", "m").get();
      broker.close();
      for (Future<List<CompletableFuture<MessageId>>> sender : senders) {
        for (CompletableFuture<MessageId> send : sender.get()) {
          confirmed += send.handle((id, refusal) -> refusal == null ? 1 : 0).get();
        }
      }
    }
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "m").get();
      assertThat(broker.administration().stats(QUEUE).get().ready()).isEqualTo(confirmed + 1);
    }
  }

  @Test
  void aConsumerWhoseClassesHaveGoneDoesNotStopTheStore() throws Exception {
    try (EmbeddedBackend broker = open()) {
      broker
          .subscribe(
              "q",
              1,
              delivery -> {
                throw new NoClassDefFoundError("gone");
              })
          .request(1);
      MessageId id = Client.send(broker, "q", "m").get();
      BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
      broker.subscribe("q", 1, inbox::add).request(1);
      assertThat(inbox.take().id()).isEqualTo(id);
      assertThat(log.take()).contains("failed to take a call");
    }
  }

  @Test
  void aBackupThatWasCutOffInItsFirstFileIsNotTakenForAnEmptyStore() throws Exception {
    Path backup = directory.resolve("backup");
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "m").get();
      broker.administration().backup(backup).get();
    }
    Files.move(backup.resolve("0000000001.log"), backup.resolve("0000000001.log.tmp"));
    assertThatThrownBy(() -> EmbeddedBackend.open(backup, BrokerSettings.defaults()).close())
        .isInstanceOf(WarrenException.class)
        .hasMessageContaining("0000000001.log is missing");
  }

  @Test
  void aBackupToADirectoryThatIsNotEmptySaysSoAndLeavesItAlone() {
    try (EmbeddedBackend broker = open()) {
      for (Path taken : List.of(directory, directory.resolve("store"))) {
        assertThatThrownBy(() -> broker.administration().backup(taken).get())
            .hasMessageContaining("needs an empty directory");
      }
      assertThat(directory.toFile().list()).containsExactly("store");
    }
  }
}
