package io.warrenmq.benchmarks;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The process that runs one stage of a trial, and prints its figures for its parent. */
public final class StageRunner {
  private static final Pattern FIGURE = Pattern.compile("figure\t(.+)\t(\\S+)");

  private StageRunner() {}

  @SuppressWarnings("CatchAndPrintStackTrace") // Other threads would keep the process alive.
  public static void main(String[] arguments) {
    try {
      run(arguments);
      System.exit(0);
    } catch (Exception | Error e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  /** The arguments are the trial's name, the stage's index and the directory. */
  static void run(String... arguments) throws Exception {
    Trial trial =
        Suite.all().stream()
            .flatMap(suite -> suite.rows().stream())
            .flatMap(Row::trials)
            .filter(candidate -> candidate.name().equals(arguments[0]))
            .findFirst()
            .orElseThrow();
    trial
        .stages()
        .get(Integer.parseInt(arguments[1]))
        .run(Path.of(arguments[2]), StageRunner::print);
  }

  private static void print(String name, double value) {
    System.out.println("figure\t" + name + "\t" + value);
  }

  static void parse(String line, Trial.Figures figures) {
    Matcher matcher = FIGURE.matcher(line);
    if (matcher.matches()) {
      figures.put(matcher.group(1), Double.parseDouble(matcher.group(2)));
    }
  }
}
