package io.warrenmq.crash;

import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.harness.Report;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Numbered messages, sent and handled as fast as they go. */
@ApplicationScoped
public class Load {
  private static final int WINDOW = 512;

  public record Numbered(int number, Instant notBefore) {}

  @Inject
  @Channel("load")
  MutinyEmitter<Numbered> emitter;

  /** Every other message is delayed, by up to {@code maxDelayMillis}. */
  String send(int first, int count, int maxDelayMillis) throws InterruptedException {
    Random random = new Random(first);
    Semaphore window = new Semaphore(WINDOW);
    for (int i = 0; i < count; i++) {
      int number = first + i;
      Duration delay =
          Duration.ofMillis(random.nextInt(2) * (long) random.nextInt(maxDelayMillis + 1));
      window.acquire();
      emitter
          .sendMessage(
              Message.of(new Numbered(number, Instant.now().plus(delay)))
                  .addMetadata(OutgoingMetadata.ofDelay(delay)))
          .onTermination()
          .invoke(() -> window.release())
          .subscribe()
          .with(
              stored -> Report.event("sent", number), failure -> Report.event("refused", failure));
    }
    window.acquire(WINDOW);
    return "done";
  }

  @Incoming("load")
  @NonBlocking
  void handle(Numbered message, IncomingMetadata metadata) {
    if (Instant.now().isBefore(message.notBefore())) {
      Report.event("early", message);
    }
    Report.event("got", message.number() + " " + metadata.getId());
  }
}
