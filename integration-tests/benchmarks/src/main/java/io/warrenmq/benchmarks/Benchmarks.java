package io.warrenmq.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the rows that the arguments pick, or all, and prints them. */
public final class Benchmarks {
  static final Path TARGET = Path.of("integration-tests/benchmarks/target");
  private static final Duration LONGEST_STAGE = Duration.ofMinutes(5);

  private final Map<String, Map<String, Double>> results = new HashMap<>();
  private boolean failed;

  private Benchmarks() {}

  public static void main(String[] picks) throws IOException, InterruptedException {
    System.out.printf(
        "%d cores, %s %s, Java %s%n",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.version());
    Benchmarks run = new Benchmarks();
    Chart chart = new Chart();
    for (Suite suite : Suite.all()) {
      List<Row> rows =
          suite.rows().stream()
              .filter(row -> isPicked(suite.name() + " " + row.work(), picks))
              .toList();
      if (!rows.isEmpty()) {
        Report.heading(suite.name());
      }
      for (Row row : rows) {
        double figure = run.valueOf(row.figure());
        double baseline = run.valueOf(row.baseline());
        Report.row(row, figure, baseline);
        chart.add(row, figure, baseline);
      }
    }
    Files.writeString(TARGET.resolve("benchmarks.svg"), chart.toSvg());
    System.exit(run.failed ? 1 : 0);
  }

  private static boolean isPicked(String name, String[] picks) {
    String lower = name.toLowerCase(Locale.ROOT);
    return picks.length == 0
        || Stream.of(picks).anyMatch(pick -> lower.contains(pick.toLowerCase(Locale.ROOT)));
  }

  private double valueOf(Trial.@Nullable Figure figure) throws IOException, InterruptedException {
    if (figure == null) {
      return Double.NaN;
    }
    Map<String, Double> figures = results.get(figure.trial().name());
    if (figures == null) {
      figures = run(figure.trial());
      results.put(figure.trial().name(), figures);
    }
    failed |= !figures.containsKey(figure.name());
    return figures.getOrDefault(figure.name(), Double.NaN);
  }

  private static Map<String, Double> run(Trial trial) throws IOException, InterruptedException {
    Map<String, Double> figures = new HashMap<>();
    Path directory = Files.createTempDirectory(TARGET, "trial");
    Path log = TARGET.resolve(trial.name().replaceAll("\\W+", "-") + ".log");
    Files.deleteIfExists(log);
    for (int stage = 0; stage < trial.stages().size(); stage++) {
      ProcessBuilder builder = new ProcessBuilder(command(trial, stage, directory));
      builder.environment().putAll(trial.environment());
      Process process =
          builder
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
              .start();
      if (!process.waitFor(LONGEST_STAGE.toSeconds(), TimeUnit.SECONDS)
          || process.exitValue() != 0) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().waitFor();
        System.out.println("The trial '" + trial.name() + "' failed: see " + log);
        break;
      }
    }
    Files.readAllLines(log).forEach(line -> StageRunner.parse(line, figures::put));
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
    return figures;
  }

  private static List<String> command(Trial trial, int stage, Path directory) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(trial.jvmOptions());
    if (trial.inQuarkus()) {
      command.add("-Dquarkus.warren.directory=" + directory.resolve("warren"));
      command.addAll(List.of("-jar", TARGET.resolve("quarkus-app/quarkus-run.jar").toString()));
    } else {
      // Outside Quarkus, its log manager would have every trace line of a peer made and thrown
      // away.
      command.add("-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider");
      command.add("-Dorg.jboss.logging.provider=jdk");
      command.addAll(
          List.of("-cp", System.getProperty("java.class.path"), StageRunner.class.getName()));
    }
    command.addAll(
        List.of(trial.name(), Integer.toString(stage), directory.toAbsolutePath().toString()));
    return command;
  }
}
