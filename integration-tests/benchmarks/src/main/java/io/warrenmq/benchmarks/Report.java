package io.warrenmq.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Prints rows as they are measured. */
final class Report {
  private static final String LINE = "%-58s %12s %-6s %12s %-24s %7s  %s%n";

  private Report() {}

  static void heading(String suite) {
    System.out.printf("%n" + LINE, suite, "Warren", "", "baseline", "", "ratio", "goal");
  }

  /** A row with no baseline has NaN for it. */
  static void row(Row row, double figure, double baseline) {
    boolean compared = row.baseline() != null;
    System.out.printf(
        LINE,
        row.work(),
        number(figure),
        row.unit(),
        compared ? number(baseline) : "",
        row.baselineName(),
        compared ? number(figure / baseline) : "",
        row.goal().verdict(compared ? figure / baseline : figure));
  }

  /** To three digits, which is already more than two runs agree on. */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return "failed";
    }
    BigDecimal rounded = new BigDecimal(value, new MathContext(3)).stripTrailingZeros();
    return Math.abs(value) >= 1000
        ? String.format(Locale.ROOT, "%,.0f", rounded)
        : rounded.toPlainString();
  }
}
