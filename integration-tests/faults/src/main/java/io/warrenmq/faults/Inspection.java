package io.warrenmq.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.stream.Stream;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.Liveness;

/** What Warren says of itself. */
@Singleton
public class Inspection {
  @Inject Warren warren;
  @Inject @Liveness Instance<HealthCheck> checks;

  /** Not by HTTP, which needs the worker pool and the event loops that the tests block. */
  String liveness() {
    return checks.stream()
        .map(HealthCheck::call)
        .filter(check -> check.getName().equals("warren"))
        .map(check -> check.getStatus() + check.getData().map(data -> " " + data).orElse(""))
        .collect(joining());
  }

  /** The queues that have work to do, with their counts. Empty if there is none. */
  String backlog() {
    return queues()
        .filter(queue -> !queue.name().equals("reminders"))
        .filter(queue -> queue.ready() + queue.delayed() + queue.inFlight() > 0)
        .map(
            queue ->
                "%s(ready=%d delayed=%d inFlight=%d)"
                    .formatted(queue.name(), queue.ready(), queue.delayed(), queue.inFlight()))
        .collect(joining(" "));
  }

  /** The jobs in this state in any queue, each as {@code job,attempts,reason}. */
  String stored(MessageState state) {
    return queues()
        .flatMap(queue -> warren.queue(queue.name()).browse(state).subscribe().asStream())
        .map(
            view ->
                "%s,%d,%s"
                    .formatted(
                        new String(view.body(), UTF_8), view.attempts(), view.reason().orElse("")))
        .collect(joining(" "));
  }

  private Stream<QueueStats> queues() {
    return warren.queues().await().indefinitely().stream()
        .filter(queue -> !queue.name().endsWith(".dead"));
  }
}
