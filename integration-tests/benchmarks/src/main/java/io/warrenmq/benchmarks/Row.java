package io.warrenmq.benchmarks;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line of the report. With a baseline the goal is about the ratio to it, and else about the
 * figure itself.
 */
public record Row(
    String work,
    String unit,
    Trial.Figure figure,
    Trial.@Nullable Figure baseline,
    String baselineName,
    Goal goal) {
  /** The range that counts as held. */
  public record Goal(double least, double most) {
    public static final Goal NONE = new Goal(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    public static Goal atLeast(double least) {
      return new Goal(least, Double.POSITIVE_INFINITY);
    }

    public static Goal atMost(double most) {
      return new Goal(Double.NEGATIVE_INFINITY, most);
    }

    String verdict(double value) {
      if (equals(NONE)) {
        return "";
      }
      String bound =
          Double.isFinite(least) ? ">= " + Report.number(least) : "<= " + Report.number(most);
      return bound + (value >= least && value <= most ? ", held" : ", SHORT");
    }
  }

  public static Row of(String work, String unit, Trial.Figure figure) {
    return new Row(work, unit, figure, null, "", Goal.NONE);
  }

  public Row beside(String name, Trial.Figure other) {
    return new Row(work, unit, figure, other, name, goal);
  }

  public Row atLeast(double least) {
    return new Row(work, unit, figure, baseline, baselineName, Goal.atLeast(least));
  }

  public Row atMost(double most) {
    return new Row(work, unit, figure, baseline, baselineName, Goal.atMost(most));
  }

  /** Other baselines are Warren itself under another load, or a limit. */
  boolean isBesideAPeer() {
    return Stream.of("Artemis", "Redis", "RabbitMQ", "Quarkus").anyMatch(baselineName::startsWith);
  }

  Stream<Trial> trials() {
    return Stream.of(figure, baseline).filter(Objects::nonNull).map(Trial.Figure::trial);
  }
}
