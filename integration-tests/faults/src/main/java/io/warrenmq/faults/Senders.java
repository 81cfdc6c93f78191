package io.warrenmq.faults;

import io.quarkus.runtime.ShutdownEvent;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.harness.Report;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Makes the sends of the seeded workload, each on a thread of its own. */
@Singleton
public class Senders {
  private static final long STEP_MILLIS = 4;

  private final CountDownLatch stopping = new CountDownLatch(1);

  @Inject Emitters emitters;
  @Inject Injector injector;
  @Inject Rows rows;
  @Inject PoolFiller pool;

  void stop(@Observes ShutdownEvent event) {
    stopping.countDown();
  }

  void start(List<Step> steps) {
    Threads.start(
        "steps",
        () -> {
          for (Step step : steps) {
            if (step.fillsPool()) {
              pool.fill();
            }
            Threads.start("sender", () -> send(step));
            Threads.sleep(STEP_MILLIS);
          }
        });
  }

  private void send(Step step) {
    Job job = step.job();
    try {
      switch (step.mode()) {
        case CALLBACK -> sendWithCallbacks(step);
        case AWAIT -> {
          emitters.of(step.route()).sendMessageAndAwait(message(step));
          Report.event("confirmed", job.id());
          Report.event("answered", job.id());
        }
        default -> {
          sendInTransaction(step);
          Report.event("confirmed", job.id());
          Report.event("answered", job.id());
        }
      }
    } catch (Throwable failure) {
      Report.event("answered", job.id());
    }
  }

  private void sendWithCallbacks(Step step) {
    Job job = step.job();
    emitters
        .of(step.route())
        .sendMessageAndForget(
            message(step)
                .withAck(
                    () -> {
                      Report.event("confirmed", job.id());
                      return answer(job);
                    })
                .withNack(failure -> answer(job)));
  }

  private CompletionStage<Void> answer(Job job) {
    Report.event("answered", job.id());
    injector.at(Fault.Site.SEND_CALLBACK, job);
    return CompletableFuture.completedFuture(null);
  }

  /** It never looks at the send's result, so only Warren can roll it back for a failed send. */
  @Transactional
  void sendInTransaction(Step step) {
    rows.insert(step.job().id());
    emitters.of(step.route()).sendMessageAndForget(message(step));
    switch (step.mode()) {
      case ROLL_BACK -> throw new IllegalStateException("Rolled back as planned");
      case COMMIT_IN_STOP -> Threads.await(stopping);
      case STAY_OPEN -> {
        Report.event("open", step.job().id());
        Threads.hang();
      }
      default -> {}
    }
  }

  private static Message<String> message(Step step) {
    OutgoingMetadata.Builder options = OutgoingMetadata.builder();
    if (!step.group().isEmpty()) {
      options.withGroup(step.group());
    }
    if (step.route() == Step.Route.REMINDERS) {
      options.withDelay(Duration.ofDays(1));
    }
    return Message.of(step.job().encode()).addMetadata(options.build());
  }
}
