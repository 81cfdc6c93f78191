package io.warrenmq.benchmarks;

import java.math.BigDecimal;
import java.util.List;

/** A payload of the usual kind, about 250 B as JSON. */
public record Order(long number, String customer, String address, List<Line> lines, boolean paid) {
  /** One article of an order. */
  public record Line(String article, int quantity, BigDecimal price) {}

  static Order sample() {
    Line line = new Line("article-20481", 3, new BigDecimal("19.95"));
    return new Order(
        918_273_645, "customer-55102", "12 Harbour Row", List.of(line, line, line), true);
  }
}
