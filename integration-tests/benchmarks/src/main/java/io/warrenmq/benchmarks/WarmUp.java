package io.warrenmq.benchmarks;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Runs a load until the JIT compiler has all but finished with it. A fixed time would favour the
 * subject with less code, since on few cores the compiler competes with what is measured.
 */
final class WarmUp {
  private static final Duration LEAST = Duration.ofSeconds(3);
  private static final Duration MOST = Duration.ofSeconds(40);
  private static final Duration STEP = Duration.ofMillis(1500);

  /** The share of a step that the compiler may still have been busy for. */
  private static final double QUIET = 0.05;

  private WarmUp() {}

  static void repeat(Runnable round) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long start = System.nanoTime();
    double busy;
    do {
      long stepStart = System.nanoTime();
      long millisBefore = compiler.getTotalCompilationTime();
      Workloads.repeat(round, STEP);
      busy =
          (double) (compiler.getTotalCompilationTime() - millisBefore)
              / 1000
              / Workloads.secondsSince(stepStart);
    } while (Workloads.secondsSince(start) < (double) (busy > QUIET ? MOST : LEAST).toSeconds());
  }
}
