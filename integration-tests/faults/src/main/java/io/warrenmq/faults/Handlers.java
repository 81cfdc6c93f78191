package io.warrenmq.faults;

import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.jspecify.annotations.Nullable;

/** One handler of each kind. A job is reported as handled only where its way ends. */
@Singleton
public class Handlers {
  private final Set<String> busyGroups = ConcurrentHashMap.newKeySet();

  @Inject Injector injector;
  @Inject Rows rows;

  @Inject
  @Channel("follow-ups")
  MutinyEmitter<String> followUps;

  @Incoming("ordered")
  @Blocking
  void ordered(Job job) {
    handle(job);
  }

  @Incoming("reminders")
  void reminder(Job job) {
    handle(job);
  }

  @Incoming("unordered")
  @Blocking(ordered = false)
  void unordered(Job job) {
    handle(job);
  }

  @Incoming("pooled")
  @Blocking(value = "named", ordered = false)
  void pooled(Job job) {
    handle(job);
  }

  @Incoming("asynchronous")
  Uni<Void> asynchronous(Job job) {
    return injector
        .inAsynchronousHandler(job)
        .invoke(() -> Report.event("handled", job.id()))
        .replaceWithVoid();
  }

  @Incoming("processor")
  @Outgoing("outputs")
  @Blocking
  @Nullable String process(Job job) {
    return injector.inBlockingHandler(job) ? job.output().encode() : null;
  }

  @Incoming("stream")
  @Outgoing("outputs")
  Multi<Message<String>> stream(Multi<Message<Job>> inputs) {
    return inputs
        .onItem()
        .transformToUniAndConcatenate(
            input ->
                injector
                    .inAsynchronousHandler(input.getPayload())
                    .map(job -> input.withPayload(job.output().encode())));
  }

  /** Not in the seeded workload, since a stop may lose its output. */
  @Incoming("acks-first")
  @Outgoing("outputs")
  @NonBlocking
  Message<String> ackFirst(Message<Job> input) {
    input.ack();
    return input.withPayload(input.getPayload().output().encode());
  }

  /** Not in the seeded workload, since its faults would block the HTTP server too. */
  @Incoming("on-event-loop")
  @NonBlocking
  void onEventLoop(Job job) {
    handle(job);
  }

  @Incoming("exits")
  @SuppressWarnings("SystemExitOutsideMain") // That is the fault.
  void exit(String ignored, IncomingMetadata metadata) {
    Report.event("exiting", metadata.getAttempt());
    System.exit(3);
  }

  @Incoming("outputs")
  void output(Job job) {
    handle(job);
  }

  /** Its row is what shows that it has handled the job. */
  @Incoming("transactional")
  @Transactional
  void transactional(Job job) {
    Job followUp = job.followUp();
    rows.insert(followUp.id());
    followUps.sendAndForget(followUp.encode());
    if (!injector.inBlockingHandler(job)) {
      throw new IllegalStateException("Interrupted in job " + job.id());
    }
  }

  @Incoming("follow-ups")
  void followUp(Job job) {
    handle(job);
  }

  @Incoming("grouped")
  @Blocking(ordered = false)
  void grouped(Job job, IncomingMetadata metadata) {
    String group = metadata.getGroup().orElseThrow();
    if (!busyGroups.add(group)) {
      Report.event("overlapped", job.id());
    }
    try {
      handle(job);
    } finally {
      busyGroups.remove(group);
    }
  }

  private void handle(Job job) {
    if (injector.inBlockingHandler(job)) {
      Report.event("handled", job.id());
    }
  }
}
