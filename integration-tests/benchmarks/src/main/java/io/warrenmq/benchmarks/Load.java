package io.warrenmq.benchmarks;

import java.time.Duration;

/** One workload, for any subject. */
interface Load {
  Load ONE_AT_A_TIME = (opener, out) -> out.put(Trial.RESULT, Workloads.oneAtATime(opener));
  Load LATENESS = steady(1000, Duration.ofMillis(500));

  void run(Pipe.Opener opener, Trial.Figures figures) throws Exception;

  static Load pipelined(int subscribers, int bodyBytes) {
    return (opener, out) ->
        out.put(Trial.RESULT, Workloads.pipelined(opener, subscribers, bodyBytes));
  }

  static Load steady(int perSecond, Duration delay) {
    return (opener, out) -> Workloads.latency(opener, perSecond, delay, out);
  }
}
