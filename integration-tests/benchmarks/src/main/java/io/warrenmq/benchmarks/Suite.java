package io.warrenmq.benchmarks;

import java.util.List;

/** Rows that belong together. */
public record Suite(String name, List<Row> rows) {
  static List<Suite> all() {
    return List.of(
        ArtemisSuite.suite(),
        WideSuite.suite(),
        ScaleSuite.suite(),
        StorageSuite.suite(),
        MetricsSuite.suite(),
        RabbitMqSuite.suite(),
        AmqpSuite.suite(),
        RespSuite.suite());
  }
}
