package io.warrenmq.runtime.rabbitmq.connection;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.Daemons;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the cluster and the thread that uses it. When the connection is lost, the
 * thread tries the endpoints in turn until one answers.
 */
public final class ReconnectingConnection {
  private static final Logger LOG = Logger.getLogger(ReconnectingConnection.class);
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long RECONNECT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** What the connection is for. Its thread makes every call, and reconnects after an exception. */
  public interface Work {
    default void connected(Connection connection) throws IOException {}

    /** Runs after each {@link ReconnectingConnection#wake}, and at least once a second. */
    void runOnce(Connection connection) throws IOException;

    /** The last call before a graceful close. */
    default void finish(Connection connection) throws IOException {}

    default void disconnected() {}
  }

  public interface Call<T> {
    T run(Connection connection) throws IOException;
  }

  public interface Action {
    void run(Connection connection) throws IOException;
  }

  private record Task<T>(Call<T> call, CompletableFuture<T> result, long sinceNanos) {
    void run(Connection connection) {
      try {
        result.complete(call.run(connection));
      } catch (IOException | RuntimeException e) {
        result.completeExceptionally(RabbitErrors.asWarren(e));
      }
    }
  }

  private final String role;
  private final RabbitSettings settings;
  private final Work work;
  private final FatalError fatal;
  private final Thread thread;
  private final Queue<Task<?>> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean woken = new AtomicBoolean();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private volatile BatchingConnectionFactory transport;
  private volatile @Nullable Task<?> running;
  private volatile @Nullable String problem = "not yet connected to RabbitMQ";
  private volatile boolean closing;

  public ReconnectingConnection(String role, RabbitSettings settings, FatalError fatal, Work work) {
    this.role = role;
    this.settings = settings;
    this.work = work;
    this.fatal = fatal;
    this.transport = new BatchingConnectionFactory(fatal);
    this.thread = Daemons.named("warren-rabbitmq-" + role).newThread(this::run);
  }

  /** Completes with the first connection. Fails on a refused login, or after the timeout. */
  public CompletableFuture<Void> start() {
    thread.start();
    return started;
  }

  /** Why there is no connection, or null if there is one. */
  public @Nullable String problem() {
    return problem;
  }

  /** Only for the connection's thread. */
  public BatchingConnectionFactory transport() {
    return transport;
  }

  /** Gives the connection up, and goes on to the next endpoint. */
  public void drop() {
    transport.abort();
  }

  public void wake() {
    if (!woken.get() && !woken.getAndSet(true)) {
      LockSupport.unpark(thread);
    }
  }

  /** Runs the call on the connection's thread, once there is a connection. */
  public <T> CompletableFuture<T> call(Call<T> call) {
    Task<T> task = new Task<>(call, new CompletableFuture<>(), System.nanoTime());
    tasks.add(task);
    if ((closing || fatal.isRecorded()) && tasks.remove(task)) {
      task.result().completeExceptionally(RabbitErrors.stopped(fatal));
    }
    wake();
    return task.result();
  }

  /** As {@link #call}, with no result. */
  public CompletableFuture<Void> execute(Action action) {
    return call(connection -> {
          action.run(connection);
          return true;
        })
        .thenRun(() -> {});
  }

  /** Fails the calls that have waited too long for a connection. */
  public void expireCalls(long nowNanos) {
    String reason = problem;
    for (Task<?> task : List.copyOf(tasks)) {
      boolean late = nowNanos - task.sinceNanos() > settings.timeout().toNanos();
      if (reason != null && late && tasks.remove(task)) {
        task.result().completeExceptionally(new WarrenException("The call failed: " + reason));
      }
    }
  }

  /** Fails the start and every call that has not ended. It may be repeated. */
  public void failCalls() {
    started.completeExceptionally(RabbitErrors.stopped(fatal));
    Task<?> current = running;
    if (current != null) {
      current.result().completeExceptionally(RabbitErrors.stopped(fatal));
    }
    for (Task<?> task = tasks.peek(); task != null; task = tasks.peek()) {
      task.result().completeExceptionally(RabbitErrors.stopped(fatal));
      tasks.remove(task);
    }
  }

  /** Waits until there is a connection, for the timeout at most. */
  public void awaitConnection() {
    long startNanos = System.nanoTime();
    while (problem != null
        && !closing
        && System.nanoTime() - startNanos < settings.timeout().toNanos()
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }

  /** Closes by force, and waits for nothing. */
  public void abort() {
    closing = true;
    LockSupport.unpark(thread);
    transport.abort();
  }

  /** Closes gracefully if RabbitMQ answers within {@code limit}, and else by force. */
  public void close(Duration limit) {
    closing = true;
    LockSupport.unpark(thread);
    try {
      if (problem == null) {
        thread.join(Math.max(1, limit.toMillis()));
      }
      transport.abort();
      thread.join(settings.timeout().toMillis());
    } catch (InterruptedException e) {
      transport.abort();
      Thread.currentThread().interrupt();
    }
    failCalls();
  }

  /** Goes on after an error, since the sends of a rolled-back transaction must still be acked. */
  private void run() {
    while (isWanted()) {
      try {
        keepConnected();
      } catch (Throwable e) {
        fatal.record(e);
        problem = "no connection to RabbitMQ";
        pause();
      }
    }
  }

  private boolean isWanted() {
    return !closing && !started.isCompletedExceptionally();
  }

  private void pause() {
    if (!closing) {
      woken.set(true); // Work that arrives meanwhile must not cut the pause short.
      LockSupport.parkNanos(RECONNECT_PAUSE_NANOS);
    }
  }

  private void keepConnected() {
    long startNanos = System.nanoTime();
    // A random order spreads the instances over the nodes.
    List<NodeUri> endpoints = new ArrayList<>(settings.endpoints());
    Collections.shuffle(endpoints);
    while (isWanted()) {
      endpoints.forEach(this::use);
      if (System.nanoTime() - startNanos > settings.timeout().toNanos()) {
        started.completeExceptionally(
            new WarrenException(
                "Warren cannot start: %s. Check that RabbitMQ runs, and quarkus.warren.rabbitmq.uris"
                    .formatted(problem)));
      }
      pause();
    }
  }

  private void use(NodeUri endpoint) {
    if (!isWanted()) {
      return;
    }
    transport = new BatchingConnectionFactory(fatal);
    try {
      Connection connection =
          transport.connect(endpoint, settings, settings.clientName() + " (" + role + ")");
      ServerVersion.of(connection).ifPresent(version -> version.checkSupported(endpoint));
      connection.addShutdownListener(signal -> wake());
      work.connected(connection);
      problem = null;
      if (!started.complete(null)) {
        LOG.infof("The %s connection to RabbitMQ is back, at %s", role, endpoint);
      }
      serve(connection);
    } catch (Exception e) {
      report(endpoint, e);
    } finally {
      transport.abort();
      work.disconnected();
    }
  }

  private void serve(Connection connection) throws IOException {
    while (!closing) {
      woken.set(false);
      if (!connection.isOpen()) {
        throw connection.getCloseReason();
      }
      work.runOnce(connection);
      Task<?> task = tasks.poll();
      if (task != null) {
        running = task;
        task.run(connection);
        running = null;
      } else if (!woken.get() && !closing) {
        LockSupport.parkNanos(IDLE_NANOS);
      }
    }
    work.finish(connection);
    connection.close();
  }

  private void report(NodeUri endpoint, Exception failure) {
    if (problem == null && !closing && !fatal.isRecorded()) {
      LOG.warnf(
          "The %s connection to RabbitMQ at %s is lost, and Warren reconnects: %s",
          role, endpoint, RabbitErrors.describe(failure));
    }
    problem =
        "no connection to RabbitMQ at %s (%s)".formatted(endpoint, RabbitErrors.describe(failure));
    if (failure instanceof WarrenException) {
      started.completeExceptionally(failure);
    }
    RabbitErrors.refusedLogin(endpoint, failure).ifPresent(started::completeExceptionally);
  }
}
