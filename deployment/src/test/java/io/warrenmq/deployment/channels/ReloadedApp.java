package io.warrenmq.deployment.channels;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.Messages;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.NackMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.eclipse.microprofile.reactive.messaging.Outgoing;

/**
 * The application of {@link LiveReloadTest}. At each start it sends what {@code test.send} says,
 * and it writes what happens to a file, since it shares no class with the test.
 */
@ApplicationScoped
public class ReloadedApp {
  @Inject Warren warren;
  @Inject Helper helper;

  private final CountDownLatch stopping = new CountDownLatch(1);

  static synchronized void note(String event) {
    try {
      Files.writeString(
          Path.of(setting("test.events")),
          event + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String setting(String name) {
    return ConfigProvider.getConfig().getOptionalValue(name, String.class).orElse("");
  }

  void start(@Observes StartupEvent event) {
    switch (setting("test.send")) {
      case "timer" ->
          warren
              .queue("jobs")
              .send("timer", OutgoingMetadata.ofDelay(ofHours(1)))
              .await()
              .indefinitely();
      case "news" -> warren.exchange("news").send("unread").await().indefinitely();
      case "tick" -> warren.queue("ticks").send("tick").await().indefinitely();
      case "slow" -> {
        warren.queue("parts").send("part").await().indefinitely();
        warren.queue("jobs").send("slow").await().indefinitely();
      }
      case "" -> {}
      default -> warren.queue("jobs").send(setting("test.send")).await().indefinitely();
    }
    QueueStats jobs = warren.queue("jobs").stats().await().indefinitely();
    note("started with %d consumer, %d delayed".formatted(jobs.consumers(), jobs.delayed()));
  }

  void beforeWarrenStops(@Observes @Priority(1) ShutdownEvent event) {
    stopping.countDown();
  }

  @Incoming("jobs")
  @Outgoing("results")
  String work(String job, IncomingMetadata metadata) {
    note(job + " began attempt " + metadata.getAttempt());
    boolean hangs = job.equals("endless") && !setting("test.send").isEmpty();
    try {
      if (hangs) {
        Thread.sleep(600_000);
      } else if (job.equals("slow")) {
        stopping.await();
        Thread.sleep(300);
      }
    } catch (InterruptedException e) {
      // Returns as if all were well.
      return null;
    }
    helper.use(job);
    return job;
  }

  @Incoming("results")
  void result(String job) {
    note(job + " gave its result");
  }

  @Incoming("parts")
  @Outgoing("results")
  Multi<Message<String>> batch(Multi<Message<String>> parts) {
    return parts
        .invoke(() -> note("the batch began"))
        .group()
        .intoLists()
        .of(10)
        .map(batch -> Messages.merge(batch).withPayload("a batch of " + batch.size()));
  }

  @Incoming("ticks")
  CompletionStage<Void> tick(Message<String> tick) {
    return setting("test.send").equals("tick")
        ? tick.nack(new IllegalStateException(), Metadata.of(NackMetadata.requeue(ofMillis(100))))
        : tick.ack();
  }

  @Incoming("mail")
  void mail(String ignored) {}

  @ApplicationScoped
  public static class Helper {
    void use(String job) {
      note(job + " used the helper");
    }

    @PreDestroy
    void close() {
      note("the helper closed");
    }
  }
}
