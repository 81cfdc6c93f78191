package io.warrenmq.faults;

import io.smallrye.mutiny.Uni;
import io.warrenmq.faults.Fault.Effect;
import io.warrenmq.faults.Fault.Site;
import io.warrenmq.harness.Report;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes each job's fault happen when the job reaches its site. */
@Singleton
public class Injector {
  private static final long PAUSE_MILLIS = 60;

  private final Map<String, Integer> visits = new ConcurrentHashMap<>();

  void at(Site site, Job job) {
    if (isDue(site, job)) {
      inject(job);
    }
  }

  /** False if the handler was interrupted, and is to return as if its work were done. */
  boolean inBlockingHandler(Job job) {
    failForNack(job);
    try {
      at(Site.HANDLER, job);
      return true;
    } catch (IllegalStateException e) {
      if (e.getCause() instanceof InterruptedException) {
        return false;
      }
      throw e;
    }
  }

  /** An asynchronous handler blocks by withholding its result. */
  Uni<Job> inAsynchronousHandler(Job job) {
    failForNack(job);
    Uni<Job> result = Uni.createFrom().item(job);
    if (!isDue(Site.HANDLER, job)) {
      return result;
    }
    return switch (job.fault().effect()) {
      case PAUSE -> result.onItem().delayIt().by(Duration.ofMillis(PAUSE_MILLIS));
      case HANG -> Uni.createFrom().nothing();
      case ERROR, EXCEPTION -> result.invoke(Injector::inject);
    };
  }

  private void failForNack(Job job) {
    if (job.fault().site() == Site.NACK_INTERCEPTOR && visit("nack " + Job.origin(job.id()), job)) {
      throw new IllegalArgumentException("Injected for a nack of job " + job.id());
    }
  }

  private boolean isDue(Site site, Job job) {
    boolean due = job.fault().site() == site && visit(Job.origin(job.id()), job);
    if (due) {
      Report.event("injected", site);
    }
    return due;
  }

  private boolean visit(String key, Job job) {
    return visits.merge(key, 1, Integer::sum) <= job.fault().times();
  }

  private static void inject(Job job) {
    Effect effect = job.fault().effect();
    switch (effect) {
      case ERROR -> throw new StackOverflowError("Injected for job " + job.id());
      case EXCEPTION -> throw new IllegalArgumentException("Injected for job " + job.id());
      case PAUSE -> Threads.sleep(PAUSE_MILLIS);
      case HANG -> Threads.hang();
    }
  }
}
