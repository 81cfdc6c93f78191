package io.warrenmq.runtime.channel;

import io.smallrye.reactive.messaging.MessageConverter;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.channel.consume.IncomingChannels;
import io.warrenmq.runtime.channel.consume.MessageReader;
import io.warrenmq.runtime.channel.invoke.StreamRestarts;
import io.warrenmq.runtime.channel.produce.OutgoingChannels;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.PoolRetries;
import io.warrenmq.runtime.channel.threads.SharedPool;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.framework.EventLoops;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Timers;
import io.warrenmq.runtime.telemetry.Telemetry;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Assembles the channels of one running application, and starts and stops them. */
public final class ChannelRuntime {
  private static final long CHECK_MILLIS = 250;

  /**
   * The application's limits.
   *
   * @param poolThreads the size of its shared worker pool
   * @param leases the visibility timeout of each queue
   */
  public record Settings(int poolThreads, Function<String, Duration> leases) {}

  public final IncomingChannels incoming;
  public final OutgoingChannels outgoing;
  public final StreamRestarts restarts;
  public final SharedPool sharedPool;
  public final PoolRetries poolRetries;

  private final BackgroundTasks background;
  private final GracefulStop stop;
  private final Timers.Timer check;

  /** The converters are the application's own, by priority. */
  public ChannelRuntime(
      Backend backend,
      PayloadCodec codec,
      Telemetry telemetry,
      Vertx vertx,
      List<MessageConverter> converters,
      Settings settings,
      FatalError fatal) {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    Timers timers = new Timers(fatal);
    background = new BackgroundTasks(timers, fatal);
    poolRetries = new PoolRetries(timers, fatal);
    sharedPool = new SharedPool(settings.poolThreads(), poolRetries, fatal);
    incoming =
        new IncomingChannels(
            backend,
            type -> new MessageReader(type, codec, converters, telemetry.tracing()),
            settings.leases(),
            () -> EventLoops.newContext(vertx, application),
            sharedPool,
            background);
    outgoing = new OutgoingChannels(backend, codec, telemetry, background, fatal);
    restarts = new StreamRestarts(background, incoming::isStopping);
    stop = new GracefulStop(backend, incoming, outgoing);
    check = timers.create(this::checkAndRepeat);
  }

  private void checkAndRepeat() {
    incoming.check();
    check.start(CHECK_MILLIS);
  }

  /** Calls {@link #start} after this long, which does nothing if someone else has by then. */
  public void startWithin(Duration limit) {
    background.after(limit.toMillis(), this::start);
  }

  /** Lets deliveries begin, once every emitter that a handler may use is connected. */
  public void start() {
    check.start(CHECK_MILLIS);
    incoming.start();
  }

  public void stop(Duration timeout) {
    try {
      stop.run(timeout, background);
    } finally {
      incoming.close();
      background.retire();
    }
  }
}
