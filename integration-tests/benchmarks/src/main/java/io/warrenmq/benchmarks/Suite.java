package io.warrenmq.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Rows that belong together. */
public record Suite(String name, List<Row> rows) {
  static List<Suite> all() {
    List<Suite> suites =
        List.of(
            ArtemisSuite.suite(),
            WideSuite.suite(),
            ScaleSuite.suite(),
            StorageSuite.suite(),
            MetricsSuite.suite(),
            RabbitMqSuite.suite(),
            AmqpSuite.suite(),
            RespSuite.suite());
    return Stream.concat(suites.stream(), Stream.of(LimitsSuite.suite(suites))).toList();
  }
}
