package io.warrenmq.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One measurement of one subject, which may give several figures.
 *
 * @param inQuarkus whether it runs inside the packaged application
 * @param stages each runs in a JVM of its own, on the same directory
 */
public record Trial(
    String name,
    boolean inQuarkus,
    List<String> jvmOptions,
    Map<String, String> environment,
    List<Stage> stages) {
  /** The name of a trial's figure if it has only one. */
  public static final String RESULT = "result";

  /** Some work, in a directory on the disk under test. */
  public interface Stage {
    void run(Path directory, Figures figures) throws Exception;
  }

  /** Takes what was measured. */
  public interface Figures {
    void put(String name, double value);
  }

  /** Work that gives one figure. */
  public interface Measure {
    double run(Path directory) throws Exception;
  }

  public static Trial of(String name, Stage... stages) {
    return new Trial(name, false, List.of("-Xmx4g"), Map.of(), List.of(stages));
  }

  public static Trial measuring(String name, Measure measure) {
    return of(name, (directory, figures) -> figures.put(RESULT, measure.run(directory)));
  }

  public Trial insideQuarkus() {
    return new Trial(name, true, jvmOptions, environment, stages);
  }

  public Trial withJvmOptions(String... options) {
    return new Trial(name, inQuarkus, List.of(options), environment, stages);
  }

  public Trial withEnvironment(Map<String, String> variables) {
    return new Trial(name, inQuarkus, jvmOptions, variables, stages);
  }

  public Figure figure(String figure) {
    return new Figure(this, figure);
  }

  public Figure result() {
    return figure(RESULT);
  }

  /** One of a trial's figures. */
  public record Figure(Trial trial, String name) {}
}
