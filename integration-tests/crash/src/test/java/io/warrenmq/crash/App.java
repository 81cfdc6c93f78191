package io.warrenmq.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** One run of the packaged application, as a process of its own. */
final class App implements AutoCloseable {
  static final String EMPTY = "ready=0 delayed=0 inFlight=0 dead=0";

  private static final Duration PATIENCE = ofMinutes(2);
  private static final Path JAR = Path.of("target/quarkus-app/quarkus-run.jar").toAbsolutePath();
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private final Process process;
  private final Thread reader = new Thread(this::read);
  private final Map<String, Queue<String>> events = new ConcurrentHashMap<>();
  private final Queue<String> log = new ConcurrentLinkedQueue<>();

  private App(Process process) {
    this.process = process;
    reader.start();
  }

  /** Runs in {@code home} with its store below it. Each setting is a {@code key=value}. */
  static App start(Path home, String... settings) {
    return launch(
        home,
        java(
            Stream.concat(Stream.of("quarkus.warren.directory=store"), Stream.of(settings))
                .toArray(String[]::new)));
  }

  /** The same with these options of the JVM, which name its heap and its collector. */
  static App startWith(Path home, String... options) {
    return launch(home, java(List.of(options), "quarkus.warren.directory=store"));
  }

  static List<String> java(String... settings) {
    return java(List.of("-Xmx512m", "-XX:+UseSerialGC"), settings);
  }

  private static List<String> java(List<String> options, String... settings) {
    return Stream.of(
            Stream.of(JAVA.toString(), "-XX:TieredStopAtLevel=1"),
            options.stream(),
            Stream.of(settings).map(setting -> "-D" + setting),
            Stream.of("-jar", JAR.toString()))
        .flatMap(words -> words)
        .toList();
  }

  static App launch(Path home, List<String> command) {
    try {
      return new App(
          new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true).start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read() {
    process
        .inputReader(UTF_8)
        .lines()
        .filter(line -> !line.isEmpty())
        .forEach(
            line -> {
              if (line.startsWith("@")) {
                int space = line.indexOf(' ');
                queue(line.substring(1, space)).add(line.substring(space + 1));
              } else {
                log.add(line);
              }
            });
  }

  private Queue<String> queue(String kind) {
    return events.computeIfAbsent(kind, key -> new ConcurrentLinkedQueue<>());
  }

  /** Starts a command and does not wait for it. */
  void tell(String command) {
    try {
      process.getOutputStream().write((command + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException("The application has ended:\n" + log(), e);
    }
  }

  /** The command's reply, which starts with "failed" if it threw. */
  String ask(String command) {
    tell(command);
    until("a reply to " + command, () -> !queue("reply").isEmpty());
    return queue("reply").remove();
  }

  void run(String... commands) {
    for (String command : commands) {
      assertThat(ask(command)).as(command).doesNotStartWith("failed");
    }
  }

  List<String> browse(String queue, String state) {
    String reply = ask("browse " + queue + " " + state);
    assertThat(reply).doesNotStartWith("failed");
    return reply.isEmpty() ? List.of() : List.of(reply.split("\\|"));
  }

  List<String> events(String kind) {
    return List.copyOf(queue(kind));
  }

  String log() {
    return String.join("\n", log);
  }

  long pid() {
    return process.pid();
  }

  private boolean hasEnded() {
    return !reader.isAlive();
  }

  void awaitEvents(String kind, int count) {
    until(count + " of " + kind, () -> queue(kind).size() >= count);
  }

  void awaitStats(String queue, String expected) {
    patiently()
        .pollInterval(ofMillis(25))
        .untilAsserted(() -> assertThat(ask("stats " + queue)).isEqualTo(expected));
  }

  /** Fails with the application's log if that ends first, or takes too long. */
  void until(String what, BooleanSupplier condition) {
    try {
      patiently()
          .until(
              () -> {
                boolean ended = hasEnded(); // Read first: the last words may meet the condition.
                boolean met = condition.getAsBoolean();
                assertThat(met || !ended)
                    .withFailMessage(() -> "Ended before " + what + ":\n" + log())
                    .isTrue();
                return met;
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Waited in vain for " + what + ":\n" + log(), e);
    }
  }

  private static ConditionFactory patiently() {
    return await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(ofMillis(2))
        .pollInSameThread();
  }

  /** SIGKILL. Through the handle, since {@link Process} would also close the output, unread. */
  void kill() {
    process.toHandle().destroyForcibly();
    awaitExit();
  }

  /** SIGTERM. */
  void terminate() {
    process.toHandle().destroy();
    awaitExit();
  }

  /** Returns the exit code, once all the output is read. */
  int awaitExit() {
    until("its exit", this::hasEnded);
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    kill();
  }
}
