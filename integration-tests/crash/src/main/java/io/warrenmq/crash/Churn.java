package io.warrenmq.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.WarrenException;
import io.warrenmq.WarrenQueue;
import io.warrenmq.harness.Report;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.UUID;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Large messages that come and go, which is what fills a disk and calls for compaction. */
@ApplicationScoped
public class Churn {
  private static final byte[] BULK = new byte[512 << 10];
  private static final int MOST_TO_FILL = 4_000;

  @Inject Warren warren;

  @Inject
  @Channel("churn")
  MutinyEmitter<byte[]> emitter;

  /** The body of a timer, by which a test knows it. */
  public static String timer(int number) {
    return number
        + ":"
        + UUID.nameUUIDFromBytes(("" + number).getBytes(UTF_8)).toString().repeat(400);
  }

  /** Leaves one-year timers in every segment, so that only compaction can free one. */
  String besideTimers(int first, int count) {
    WarrenQueue timers = warren.queue("timers");
    for (int number = first; number < first + count; number++) {
      emitter.sendAndAwait(BULK);
      var metadata =
          OutgoingMetadata.builder().withDelay(Duration.ofDays(365)).withKey("" + number);
      timers.send(timer(number), metadata.build()).await().indefinitely();
      if (number % 3 == 0) {
        timers.cancel("" + number).await().indefinitely();
        Report.event("cancelled", number);
      } else {
        Report.event("sent", number);
      }
    }
    return "done";
  }

  /** Says how many sends were stored, and what refused the next. */
  String untilRefused() {
    int stored = 0;
    try {
      for (; stored < MOST_TO_FILL; stored++) {
        emitter.sendAndAwait(BULK);
      }
      return stored + " and no refusal";
    } catch (WarrenException e) {
      return stored + " " + e;
    }
  }

  @Incoming("churn")
  void discard(byte[] body) {
    Report.event("discarded", body.length);
  }
}
