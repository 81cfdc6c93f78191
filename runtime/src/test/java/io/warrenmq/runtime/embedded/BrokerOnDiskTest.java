package io.warrenmq.runtime.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The broker with its own threads, on real files. */
@Timeout(120)
class BrokerOnDiskTest {
  @TempDir Path directory;

  private EmbeddedBackend open() {
    return EmbeddedBackend.open(directory.resolve("store"), BrokerSettings.defaults());
  }

  @Test
  void aBacklogLargerThanTheCacheComesBackInOrderAfterARestart() throws Exception {
    String padding = "x".repeat(1000);
    int count = 40_000;
    try (EmbeddedBackend broker = open()) {
      IntStream.range(0, count)
          .mapToObj(i -> Client.send(broker, "q", i + padding))
          .toList()
          .forEach(CompletableFuture::join);
    }
    try (EmbeddedBackend broker = open()) {
      BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
      broker.subscribe("q", 256, deliveries::add).request(Long.MAX_VALUE);
      for (int i = 0; i < count; i++) {
        Delivery delivery = deliveries.take();
        assertThat(delivery.claim(() -> {})).isTrue();
        assertThat(Client.text(delivery)).isEqualTo(i + padding);
        delivery.settle(Outcome.ACK);
      }
    }
    try (EmbeddedBackend broker = open()) {
      assertThat(broker.administration().stats(Destination.queue("q")).join().ready()).isZero();
    }
  }

  @Test
  void aRetryComesAgainWithItsFailureAndThenDies() throws Exception {
    try (EmbeddedBackend broker = open()) {
      BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
      broker.subscribe("q", 1, deliveries::add).request(Long.MAX_VALUE);
      MessageId id = Client.send(broker, "q", "a").join();
      deliveries.take().settle(new Outcome.Retry("first", Duration.ofMillis(5)));
      Delivery second = deliveries.take();
      assertThat(second.id()).isEqualTo(id);
      assertThat(second.attempt()).isEqualTo(2);
      assertThat(second.lastFailure()).contains("first");
      second.settle(new Outcome.DeadLetter(DeathReason.REJECTED, "second"));
      List<MessageView> dead =
          broker.administration().browse(Destination.queue("q"), MessageState.DEAD).next().join();
      assertThat(dead)
          .singleElement()
          .satisfies(view -> assertThat(view.lastFailure()).contains("second"));
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyTheOwnerCanReadTheStoreAndItsBackup() throws IOException {
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "secret").join();
      broker.administration().backup(directory.resolve("backups/first")).join();
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.skip(1).toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
            .as("%s", path)
            .isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
      }
    }
  }

  /** Another process that tries to lock the directory. */
  static final class Rival {
    private Rival() {}

    public static void main(String[] directory) throws IOException {
      FileDisk.lock(Path.of(directory[0])).close();
    }
  }

  private String outputOfARival() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process rival =
        new ProcessBuilder(
                java,
                "-cp",
                System.getProperty("java.class.path"),
                Rival.class.getName(),
                directory.resolve("store").toString())
            .redirectErrorStream(true)
            .start();
    return new String(rival.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void aSecondInstanceIsRefusedByTheNameOfTheDirectoryUntilTheFirstHasStopped() throws IOException {
    try (EmbeddedBackend broker = open()) {
      String refusal = directory.resolve("store").toRealPath() + " is in use";
      assertThatThrownBy(this::open)
          .isInstanceOf(WarrenException.class)
          .hasMessageContaining(refusal);
      assertThat(outputOfARival()).contains(refusal);
      Client.send(broker, "q", "undisturbed").join();
    }
    assertThat(outputOfARival()).doesNotContain("Exception");
    open().close();
  }

  @Test
  void aBackupUnderLoadHoldsAnUnbrokenRunWithAllThatWasSentAndNotAcked() throws Exception {
    String padding = " ".repeat(2000);
    int backlog = 500;
    AtomicInteger confirmed = new AtomicInteger();
    AtomicInteger acked = new AtomicInteger();
    AtomicBoolean done = new AtomicBoolean();
    Path backup = directory.resolve("backup");
    int confirmedBefore;
    int ackedAfter;
    try (EmbeddedBackend broker = open()) {
      BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
      broker.subscribe("q", 256, deliveries::add).request(Long.MAX_VALUE);
      FutureTask<Void> load =
          new FutureTask<>(
              () -> {
                while (!done.get()) {
                  IntStream.range(confirmed.get(), confirmed.get() + 50)
                      .mapToObj(i -> Client.send(broker, "q", i + padding))
                      .toList()
                      .forEach(CompletableFuture::join);
                  for (confirmed.addAndGet(50); acked.get() < confirmed.get() - backlog; ) {
                    acked.incrementAndGet();
                    deliveries.take().settle(Outcome.ACK);
                  }
                }
                return null;
              });
      new Thread(load).start();
      await().atMost(Duration.ofSeconds(60)).until(() -> acked.get() > 2000);
      confirmedBefore = confirmed.get();
      broker.administration().backup(backup).join();
      ackedAfter = acked.get();
      done.set(true);
      load.get();
      assertThatThrownBy(() -> broker.administration().backup(backup).join())
          .hasMessageContaining("needs an empty directory");
    }
    try (EmbeddedBackend restored = EmbeddedBackend.open(backup, BrokerSettings.defaults())) {
      List<MessageView> views = new ArrayList<>();
      Browsing.Pages pages =
          restored.administration().browse(Destination.queue("q"), MessageState.READY);
      while (views.addAll(pages.next().join())) {}
      List<Integer> numbers =
          views.stream().map(view -> Integer.valueOf(Client.text(view).strip())).toList();
      int first = numbers.get(0);
      assertThat(first).isBetween(2000, ackedAfter);
      assertThat(first + numbers.size()).isGreaterThanOrEqualTo(confirmedBefore);
      assertThat(numbers)
          .isEqualTo(IntStream.range(first, first + numbers.size()).boxed().toList());
    }
  }
}
