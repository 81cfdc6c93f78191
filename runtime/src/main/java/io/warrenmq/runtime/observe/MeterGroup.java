package io.warrenmq.runtime.observe;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The meters that show one part of a reading, such as a queue. While the back end does not answer,
 * a gauge is NaN rather than stale, and a counter keeps counting where it can.
 */
final class MeterGroup<T> {
  private final MeterRegistry registry;
  private final Readings readings;
  private final Tags tags;
  private final List<Meter> meters = new ArrayList<>();
  private volatile T latest;

  MeterGroup(MeterRegistry registry, Readings readings, Tags tags, T first) {
    this.registry = registry;
    this.readings = readings;
    this.tags = tags;
    this.latest = first;
  }

  void update(T reading) {
    latest = reading;
  }

  void gauge(String name, String description, ToLongFunction<T> count) {
    gauge(name, null, description, reading -> (double) count.applyAsLong(reading));
  }

  /** Registers no gauge for a negative figure, which means that the back end cannot give it. */
  void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<T> figure) {
    if (figure.applyAsDouble(latest) >= 0) {
      meters.add(
          Gauge.builder(
                  name, this, it -> readings.refresh() ? figure.applyAsDouble(latest) : Double.NaN)
              .baseUnit(unit)
              .description(description)
              .tags(tags)
              .register(registry));
    }
  }

  void counter(String name, String description, ToLongFunction<T> count) {
    meters.add(
        FunctionCounter.builder(name, this, it -> (double) count.applyAsLong(fresh()))
            .description(description)
            .tags(tags)
            .register(registry));
  }

  void timer(
      String name, String description, ToLongFunction<T> count, ToDoubleFunction<T> totalMicros) {
    meters.add(
        FunctionTimer.builder(
                name,
                this,
                it -> count.applyAsLong(fresh()),
                it -> totalMicros.applyAsDouble(fresh()),
                TimeUnit.MICROSECONDS)
            .description(description)
            .tags(tags)
            .register(registry));
  }

  private T fresh() {
    readings.refresh();
    return latest;
  }

  void remove() {
    meters.forEach(registry::remove);
  }
}
