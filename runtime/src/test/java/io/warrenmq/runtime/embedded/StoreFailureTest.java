package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import io.warrenmq.runtime.embedded.loop.Time;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a fault the store either carries on, or says that it has stopped and fails its callers. */
@Timeout(120)
class StoreFailureTest {
  @RegisterExtension final BrokerLog log = new BrokerLog();
  @TempDir Path home;

  /** Runs before each call of a file, on the thread that makes it, with the method's name. */
  private volatile Consumer<String> beforeFileCall = method -> {};

  private Path store() {
    return home.resolve("store");
  }

  private EmbeddedBackend open() throws IOException {
    return open(Duration.ofMinutes(1));
  }

  private EmbeddedBackend open(Duration stopTimeout) throws IOException {
    return EmbeddedBackend.start(
        intercepted(Disk.class, FileDisk.lock(store())),
        BrokerSettings.defaults(),
        Time.SYSTEM,
        stopTimeout);
  }

  private <T> T intercepted(Class<T> type, T target) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              beforeFileCall.accept(method.getName());
              try {
                Object result = method.invoke(target, arguments);
                return result instanceof Disk.File file
                    ? intercepted(Disk.File.class, file)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private static String awaitFailure(EmbeddedBackend broker) {
    await().atMost(Duration.ofSeconds(20)).until(() -> broker.status().failure().isPresent());
    assertThatThrownBy(() -> Client.send(broker, "q", "late").get())
        .hasMessageContaining("needs a restart");
    return broker.monitor().condition().failure();
  }

  private static BlockingQueue<Delivery> consume(EmbeddedBackend broker) {
    BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
    broker.subscribe("q", 1, inbox::add).request(1);
    return inbox;
  }

  @ParameterizedTest
  @ValueSource(strings = {"removed", "replaced", "segment"})
  void anIdleStoreStopsOnceItsFilesAreGone(String how) throws Exception {
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "m").get();
      String path = store().toRealPath().toString();

      if (how.equals("segment")) {
        Files.delete(store().resolve("0000000001.log"));
      } else {
        Files.move(store(), home.resolve("away"));
      }
      if (how.equals("replaced")) {
        Files.createDirectory(store());
        Files.createFile(store().resolve("lock"));
        Files.createFile(store().resolve("0000000001.log"));
      }

      assertThat(awaitFailure(broker)).contains(path, "removed");
      await().until(() -> log.take().contains("removed"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"warren-broker", "warren-files"})
  void anErrorOnAThreadOfTheStoreStopsIt(String thread) throws Exception {
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "m").get();
      beforeFileCall =
          method -> {
            if (Thread.currentThread().getName().equals(thread)) {
              throw new OutOfMemoryError("made up");
            }
          };

      assertThatThrownBy(() -> Client.send(broker, "q", "x".repeat(4 << 20)).get())
          .hasMessageContaining("needs a restart");

      assertThat(awaitFailure(broker)).contains("made up");
    }
  }

  @Test
  void aStopEndsAlthoughTheDiskHangs() throws Exception {
    EmbeddedBackend broker = open(Duration.ofMillis(200));
    CompletableFuture<Void> hanging = new CompletableFuture<>();
    CompletableFuture<Void> answers = new CompletableFuture<>();
    beforeFileCall =
        method -> {
          if (method.equals("write") && Thread.currentThread().getName().equals("warren-broker")) {
            hanging.complete(null);
            answers.join();
          }
        };
    var unused = Client.send(broker, "q", "m");
    hanging.get();

    broker.close();

    assertThat(log.take()).contains("The disk did not answer");
    assertThatThrownBy(this::open).hasMessageContaining("is in use");
    answers.complete(null);
    await()
        .ignoreExceptions()
        .until(
            () -> {
              broker.close();
              open().close();
              return true;
            });
  }

  @Test
  void aReadThatRunsOutOfMemoryIsTriedAgain() throws Exception {
    try (EmbeddedBackend broker = open()) {
      Client.send(broker, "q", "m").get();
    }
    try (EmbeddedBackend broker = open()) {
      AtomicInteger reads = new AtomicInteger();
      beforeFileCall =
          method -> {
            if (method.equals("read") && reads.incrementAndGet() == 1) {
              throw new OutOfMemoryError("made up");
            }
          };

      assertThat(consume(broker).poll(20, TimeUnit.SECONDS)).isNotNull();
      assertThat(reads).hasValue(2);
      assertThat(log.take()).contains("heap");
    }
  }

  @Test
  void aConsumerThatThrowsGetsTheMessageAgain() throws Exception {
    try (EmbeddedBackend broker = open()) {
      AtomicInteger calls = new AtomicInteger();
      BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
      Consumer<Delivery> receiver =
          delivery -> {
            if (calls.incrementAndGet() == 1) {
              throw new RejectedExecutionException("made up");
            }
            inbox.add(delivery);
          };
      broker.subscribe("q", 1, receiver).request(1);

      Client.send(broker, "q", "m").get();

      assertThat(inbox.poll(20, TimeUnit.SECONDS)).extracting(Delivery::attempt).isEqualTo(1);
    }
  }

  @Test
  void aSenderThatRunsOutOfMemoryAsItIsAnsweredIsStillAnswered() throws Exception {
    try (EmbeddedBackend broker = open()) {
      CompletableFuture<WarrenException> answer = new CompletableFuture<>();
      AtomicInteger refusals = new AtomicInteger();
      Confirm confirm =
          new Confirm() {
            @Override
            public void stored(MessageId id) {
              throw new OutOfMemoryError("made up");
            }

            @Override
            public void refused(WarrenException reason) {
              if (refusals.incrementAndGet() < 3) {
                throw new OutOfMemoryError("made up");
              }
              answer.complete(reason);
            }
          };

      broker
          .sender(Destination.queue("q"), WhenFull.FAIL)
          .send(Client.envelope("m", Envelope.NO_METADATA), confirm);

      assertThat(answer.get(20, TimeUnit.SECONDS)).hasMessageContaining("needs a restart");
      assertThat(awaitFailure(broker)).contains("made up");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
  void aHeapThatIsReallyFullLeavesNoCallerWaiting(String collector) throws Exception {
    Path output = home.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:TieredStopAtLevel=1",
                collector,
                "-cp",
                System.getProperty("java.class.path"),
                FullHeap.class.getName(),
                store().toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(100, TimeUnit.SECONDS)).as(Files.readString(output)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
      String said = Files.readString(output);
      assertThat(said.contains("needs a restart"))
          .as(said)
          .isEqualTo(said.contains(FullHeap.STOPPED));
    } finally {
      process.destroyForcibly();
    }
  }
}
