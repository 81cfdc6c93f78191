package io.warrenmq.benchmarks;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** The loads that every subject is put under alike. */
public final class Workloads {
  public static final int BODY_BYTES = 256;

  /** The most sends that await their confirm. */
  private static final int WINDOW = 4096;

  private static final int ROUND = 50_000;
  private static final Duration MEASURED = Duration.ofSeconds(4);

  /** Artemis keeps due times in whole milliseconds. */
  private static final Duration ROUNDING = Duration.ofMillis(2);

  private Workloads() {}

  public static byte[] body() {
    return body(BODY_BYTES);
  }

  public static byte[] body(int bytes) {
    byte[] body = new byte[bytes];
    new SplittableRandom(1).nextBytes(body);
    return body;
  }

  /** Repeats a round, first to warm up and then by the clock. Returns rounds a second. */
  public static double roundsPerSecond(Runnable round) {
    WarmUp.repeat(round);
    return repeat(round, MEASURED);
  }

  /** Warms up on all of the loads in turn, and then takes each one's figure. */
  static void measureEach(Map<String, DoubleSupplier> loads, Trial.Figures figures) {
    WarmUp.repeat(() -> runEach(loads, (name, value) -> {}));
    runEach(loads, figures);
  }

  private static void runEach(Map<String, DoubleSupplier> loads, Trial.Figures figures) {
    loads.forEach((name, load) -> figures.put(name, load.getAsDouble()));
  }

  static double repeat(Runnable round, Duration atLeast) {
    long start = System.nanoTime();
    long rounds = 0;
    do {
      round.run();
      rounds++;
    } while (System.nanoTime() - start < atLeast.toNanos());
    return (double) rounds / secondsSince(start);
  }

  public static double secondsSince(long startNanos) {
    return (double) (System.nanoTime() - startNanos) / 1e9;
  }

  /** One of many operations, which runs {@code done} when it is. */
  public interface Operation {
    void start(int index, Runnable done);
  }

  /** Keeps a window of operations open until all are done. Returns operations a second. */
  public static double windowed(int count, Operation operation) {
    return windowed(count, WINDOW, operation);
  }

  public static double windowed(int count, int window, Operation operation) {
    Semaphore open = new Semaphore(window);
    Runnable done = open::release;
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      open.acquireUninterruptibly();
      operation.start(i, done);
    }
    open.acquireUninterruptibly(window);
    return count / secondsSince(start);
  }

  /** Deliveries a second, where each message reaches this many subscribers. */
  public static double pipelined(Pipe.Opener opener, int subscribers) throws Exception {
    return pipelined(opener, subscribers, BODY_BYTES);
  }

  /** Larger bodies come in smaller rounds and windows, of about as many bytes. */
  public static double pipelined(Pipe.Opener opener, int subscribers, int bodyBytes)
      throws Exception {
    Tally handled = new Tally();
    Pipe pipe = opener.open(received -> handled.add());
    byte[] body = body(bodyBytes);
    int scale = Math.max(1, bodyBytes / 1024);
    int round = ROUND / scale / subscribers;
    int window = Math.max(16, WINDOW / scale);
    Runnable send =
        () -> windowed(round, window, (i, done) -> pipe.send(body, Duration.ZERO, done));
    long deliveries = (long) round * subscribers;
    return roundsPerSecond(() -> handled.awaitMore(deliveries, send)) * (double) deliveries;
  }

  /** Messages a second, each sent once the one before is confirmed. */
  public static double oneAtATime(Pipe.Opener opener) throws Exception {
    Tally handled = new Tally();
    Pipe pipe = opener.open(received -> handled.add());
    byte[] body = body();
    int round = 2000;
    Runnable send = () -> IntStream.range(0, round).forEach(i -> pipe.sendAndAwait(body));
    return roundsPerSecond(() -> handled.awaitMore(round, send)) * round;
  }

  /** Sends a second, of delays spread at random over one to two hours. */
  public static double schedule(Pipe pipe, int count) {
    byte[] body = body();
    SplittableRandom random = new SplittableRandom(2);
    return windowed(
        count,
        (i, done) ->
            pipe.send(body, Duration.ofMillis(random.nextLong(3_600_000, 7_200_000)), done));
  }

  /** The same once the code is warm, from short delays that have all been handled. */
  public static double scheduleWarm(Pipe.Opener opener, int count) throws Exception {
    Tally handled = new Tally();
    Pipe pipe = opener.open(received -> handled.add());
    byte[] body = body();
    Operation send = (i, done) -> pipe.send(body, Duration.ofMillis(1 + i % 50), done);
    WarmUp.repeat(() -> handled.awaitMore(ROUND, () -> windowed(ROUND, send)));
    return schedule(pipe, count);
  }

  /**
   * Milliseconds from when each message should reach its handler until it does. Sends follow a
   * fixed timetable and are timed from it, so a stall counts against every message that it holds
   * up.
   */
  public static void latency(
      Pipe.Opener opener, int perSecond, Duration delay, Trial.Figures figures) throws Exception {
    Histogram late = new ConcurrentHistogram(3);
    Tally handled = new Tally();
    Pipe pipe =
        opener.open(
            body -> {
              long nanos = System.nanoTime() - ByteBuffer.wrap(body).getLong();
              if (nanos < -ROUNDING.toNanos()) {
                Pipe.failTrial(new IllegalStateException("A message came " + -nanos + " ns early"));
              }
              late.recordValue(Math.max(0, nanos));
              handled.add();
            });
    IntConsumer sendAndDrain =
        count -> handled.awaitMore(count, () -> sendOnTime(pipe, count, perSecond, delay));
    WarmUp.repeat(() -> sendAndDrain.accept(perSecond));
    late.reset();
    sendAndDrain.accept(perSecond * (int) MEASURED.toSeconds());
    figures.put("p50", (double) late.getValueAtPercentile(50) / 1e6);
    figures.put("p99", (double) late.getValueAtPercentile(99) / 1e6);
    figures.put("p99.9", (double) late.getValueAtPercentile(99.9) / 1e6);
  }

  /** Each body starts with the time at which it should reach its handler. */
  private static void sendOnTime(Pipe pipe, int count, int perSecond, Duration delay) {
    long start = System.nanoTime();
    for (long i = 0; i < count; i++) {
      long at = start + i * 1_000_000_000 / perSecond;
      while (at - System.nanoTime() > 0) {
        LockSupport.parkNanos(at - System.nanoTime());
      }
      pipe.send(
          ByteBuffer.allocate(BODY_BYTES).putLong(at + delay.toNanos()).array(), delay, () -> {});
    }
  }
}
