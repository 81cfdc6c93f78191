package io.warrenmq.runtime.observe;

import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.metrics.Monitor.QueueReading;
import io.warrenmq.runtime.backend.metrics.Totals;

/** What the meters show of one queue, or of many together. A negative level is unknown. */
record QueueFigures(Levels levels, Counts counts) {
  /** The values of the gauges. */
  record Levels(
      long ready,
      long delayed,
      long inFlight,
      long dead,
      long consumers,
      double oldestReadySeconds) {
    Levels plus(Levels other) {
      return new Levels(
          ready + other.ready,
          delayed + other.delayed,
          inFlight + other.inFlight,
          dead + other.dead,
          consumers + other.consumers,
          Math.max(oldestReadySeconds, other.oldestReadySeconds));
    }
  }

  /** The values of the counters. */
  record Counts(
      long sent,
      long acked,
      long retried,
      long deadLettered,
      long attempts,
      double latenessMicros) {
    static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0);

    static Counts of(Totals totals) {
      return new Counts(
          totals.sent(),
          totals.acked(),
          totals.retried(),
          totals.deadLettered(),
          totals.lateness().count(),
          totals.lateness().totalMicros());
    }

    Counts plus(Counts other) {
      return new Counts(
          sent + other.sent,
          acked + other.acked,
          retried + other.retried,
          deadLettered + other.deadLettered,
          attempts + other.attempts,
          latenessMicros + other.latenessMicros);
    }
  }

  static QueueFigures of(QueueReading queue) {
    QueueStats stats = queue.stats();
    return new QueueFigures(
        new Levels(
            stats.ready(),
            stats.delayed(),
            stats.inFlight(),
            stats.dead(),
            stats.consumers(),
            stats.oldestReadyAge().toMillis() / 1000.0),
        Counts.of(queue.totals()));
  }

  QueueFigures plus(QueueFigures other) {
    return new QueueFigures(levels.plus(other.levels), counts.plus(other.counts));
  }
}
