package io.warrenmq.harness;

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
public class AppProcess implements AutoCloseable {
  private static final Duration PATIENCE = ofMinutes(2);
  private static final Path JAR = Path.of("target/quarkus-app/quarkus-run.jar").toAbsolutePath();
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private final Process process;
  private final Thread reader = new Thread(this::read);
  private final Map<String, Queue<String>> events = new ConcurrentHashMap<>();
  private final Queue<String> log = new ConcurrentLinkedQueue<>();

  /** The command line with these options of the JVM. Each setting is a {@code key=value}. */
  public static List<String> java(List<String> options, String... settings) {
    return Stream.of(
            Stream.of(JAVA.toString(), "-XX:TieredStopAtLevel=1"),
            options.stream(),
            Stream.of(settings).map(setting -> "-D" + setting),
            Stream.of("-jar", JAR.toString()))
        .flatMap(words -> words)
        .toList();
  }

  /** Runs the command in {@code home}. */
  protected AppProcess(Path home, List<String> command) {
    try {
      process =
          new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reader.start();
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
  public void tell(String command) {
    try {
      process.getOutputStream().write((command + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException("The application has ended:\n" + log(), e);
    }
  }

  /** The command's reply, which starts with "failed" if it threw. */
  public String ask(String command) {
    tell(command);
    until("a reply to " + command, () -> !queue("reply").isEmpty());
    return queue("reply").remove();
  }

  public void run(String... commands) {
    for (String command : commands) {
      assertThat(ask(command)).as(command).doesNotStartWith("failed");
    }
  }

  public List<String> events(String kind) {
    return List.copyOf(queue(kind));
  }

  public String log() {
    return String.join("\n", log);
  }

  public long pid() {
    return process.pid();
  }

  private boolean hasEnded() {
    return !reader.isAlive();
  }

  public void awaitEvents(String kind, int count) {
    until(count + " of " + kind, () -> queue(kind).size() >= count);
  }

  /** Fails with the application's log if that ends first, or takes too long. */
  public void until(String what, BooleanSupplier condition) {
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

  protected static ConditionFactory patiently() {
    return await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(ofMillis(2))
        .pollInSameThread();
  }

  /** SIGKILL. Through the handle, since {@link Process} would also close the output, unread. */
  public void kill() {
    process.toHandle().destroyForcibly();
    awaitExit();
  }

  /** SIGTERM. */
  public void terminate() {
    process.toHandle().destroy();
    awaitExit();
  }

  /** Returns the exit code, once all the output is read. */
  public int awaitExit() {
    until("its exit", this::hasEnded);
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    kill();
  }
}
