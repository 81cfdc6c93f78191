package io.warrenmq.crash;

import io.smallrye.reactive.messaging.annotations.Blocking;
import io.warrenmq.DeadLetterException;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.RetryAfterException;
import io.warrenmq.harness.Report;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Handlers that do what their payload says. */
@ApplicationScoped
public class Work {
  @Incoming("work")
  void oneAtATime(String payload, IncomingMetadata metadata) throws InterruptedException {
    Report.event("began", payload + " attempt=" + metadata.getAttempt());
    switch (payload) {
      case "slow" -> Thread.sleep(10_000);
      case "reject" -> throw new DeadLetterException("rejected");
      case "fail-once" -> {
        if (metadata.getAttempt() == 1) {
          throw new RetryAfterException(Duration.ofHours(1));
        }
      }
      default -> {}
    }
    Report.event("ended", payload);
  }

  /** The healthy ones take long enough to be in their handlers when the poison strikes. */
  @Incoming("risky")
  @Blocking(ordered = false)
  void sideBySide(String payload, IncomingMetadata metadata) throws InterruptedException {
    Report.event("began", payload + " attempt=" + metadata.getAttempt());
    Thread.sleep(50);
    if (payload.equals("poison")) {
      Runtime.getRuntime().halt(9);
    }
    Thread.sleep(100);
    Report.event("ended", payload);
  }
}
