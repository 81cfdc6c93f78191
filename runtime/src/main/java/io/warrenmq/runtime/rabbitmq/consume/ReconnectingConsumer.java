package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Consumes through a {@link ConsumerChannel}, and gets a new one whenever that is lost. Only the
 * consuming connection's thread calls it.
 */
public abstract class ReconnectingConsumer {
  private static final Logger LOG = Logger.getLogger(ReconnectingConsumer.class);
  private static final long REOPEN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final String what;
  private @Nullable ConsumerChannel channel;
  private long reopenNanos = System.nanoTime();
  private volatile @Nullable String problem;

  protected ReconnectingConsumer(String what) {
    this.what = what;
  }

  /** Its channel is open only while this is true. */
  protected abstract boolean isWanted();

  /** Declares what it needs, which may have been deleted, and starts to consume. */
  protected abstract void open(Connection connection, ConsumerChannel opened) throws IOException;

  /** Runs at each turn of the connection's thread, while the channel is open. */
  protected abstract void work(ConsumerChannel open) throws IOException;

  /** Forgets what came through the channel, since RabbitMQ has taken it back. */
  protected void channelClosed() {}

  protected boolean outlivesFatalError() {
    return false;
  }

  /** The last call of a graceful stop, after the channel is closed. */
  protected void finish(Connection connection) throws IOException {}

  /** Why it cannot consume, or null if it can. Any thread may call it. */
  final @Nullable String problem() {
    return problem;
  }

  final void runOnce(
      Connection connection, ReconnectingConnection.Call<ConsumerChannel> newChannel) {
    try {
      if (channel != null && (!channel.isOpen() || (!isWanted() && !channel.awaitsConfirms()))) {
        closeChannel();
      }
      if (channel == null && !isWanted()) {
        problem = null;
      } else if (channel == null && System.nanoTime() - reopenNanos >= 0) {
        channel = newChannel.run(connection);
        open(connection, channel);
        problem = null;
      }
      if (channel != null) {
        channel.flush();
        work(channel);
      }
    } catch (IOException | RuntimeException e) {
      String failure = "cannot read the " + what + ": " + RabbitErrors.describe(e);
      if (problem == null && connection.isOpen()) {
        LOG.warnf("Warren %s. It keeps trying", failure);
      }
      problem = failure;
      reopenNanos = System.nanoTime() + REOPEN_PAUSE_NANOS;
      closeChannel();
    }
  }

  final void closeChannel() {
    if (channel != null) {
      channel.close();
      discardChannel();
    }
  }

  final void discardChannel() {
    if (channel != null) {
      channel.discard();
      channel = null;
      channelClosed();
    }
  }
}
