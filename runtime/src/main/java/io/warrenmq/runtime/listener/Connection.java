package io.warrenmq.runtime.listener;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One client of a listener. Its protocol works in <em>turns</em>: runs on the event loop that each
 * do all that is possible without waiting. Only that loop may call a method, unless it says
 * otherwise. It is last in the pipeline, for the events that all protocols handle alike.
 */
public final class Connection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = Logger.getLogger(Listener.class);

  /** What is left of the budget for partly received input, shared by all listeners. */
  private static final AtomicLong FREE_INPUT_BYTES =
      new AtomicLong(Runtime.getRuntime().maxMemory() / 4);

  /** Half of direct memory, which by default is as large as the heap. */
  private static final SlowClients SLOW_CLIENTS =
      new SlowClients(Runtime.getRuntime().maxMemory() / 2);

  /** How long a client has to close its side, once all is written. */
  private static final long LINGER_MILLIS = 5000;

  /** More failed turns than this mean a bug rather than a passing shortage of memory. */
  private static final int MAX_REPEATED_TURNS = 30;

  private final Channel channel;
  private final ListenerSettings settings;
  private final Future<?> deadline;
  private final Wakeups.Wakeup wakeup;
  private Runnable turn = () -> {};
  private volatile @Nullable Throwable pendingFailure;
  private int failedTurns;
  private boolean outputEnded;
  private long reserved;
  private long unsent;

  Connection(Channel channel, ListenerSettings settings, Wakeups wakeups) {
    this.channel = channel;
    this.settings = settings;
    wakeup = wakeups.new Wakeup(channel.eventLoop(), this::takeTurn);
    deadline =
        channel
            .eventLoop()
            .schedule(this::close, settings.handshakeTimeout.toMillis(), TimeUnit.MILLISECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              deadline.cancel(false);
              release(reserved);
              countUnsent();
            });
  }

  public Channel channel() {
    return channel;
  }

  /**
   * If a turn throws, the connection is closed and further turns follow, so that the protocol can
   * requeue the client's unacked messages.
   */
  public void setTurn(Runnable newTurn) {
    turn = newTurn;
  }

  /** Schedules a turn. Any thread may call it, and calls before that turn are coalesced. */
  public void wake() {
    wakeup.request();
  }

  /** As {@link #fail}, but from any thread and without allocating. */
  public void failSoon(Throwable cause) {
    pendingFailure = cause;
    wake();
  }

  public void takeTurn() {
    try {
      Throwable failure = pendingFailure;
      if (failure != null) {
        fail(failure);
        pendingFailure = null;
      }
      turn.run();
    } catch (RuntimeException | Error e) {
      if (failedTurns++ < MAX_REPEATED_TURNS) {
        wakeup.requestLater();
      }
      fail(e);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    wake();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  /** False only on a loopback listener while no user is set. */
  public boolean needsLogin() {
    return !settings.users.isEmpty();
  }

  /** If this returns false, the caller must send its error and close. */
  public boolean login(String user, byte[] password) {
    boolean accepted = settings.users.accept(user, password);
    if (!accepted) {
      LOG.warnf(
          "The %s listener refused the login of %s from %s",
          settings, Text.quote("%.80s".formatted(user)), channel.remoteAddress());
    }
    return accepted;
  }

  /** Cancels the handshake timeout, once the TLS handshake is also complete. */
  public void established() {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      deadline.cancel(false);
    } else {
      tls.handshakeFuture().addListener(done -> deadline.cancel(false));
    }
  }

  /**
   * Reserves memory for partly received input from the shared budget, or returns false. Closing the
   * connection releases what it still holds.
   */
  public boolean reserve(long bytes) {
    if (!channel.isOpen()) {
      return false;
    }
    if (FREE_INPUT_BYTES.addAndGet(-bytes) < 0) {
      FREE_INPUT_BYTES.addAndGet(bytes);
      return false;
    }
    reserved += bytes;
    return true;
  }

  public void release(long bytes) {
    long released = Math.min(bytes, reserved);
    reserved -= released;
    FREE_INPUT_BYTES.addAndGet(released);
  }

  /** Call after each write and change of writability. It may close a slow client. */
  public void countUnsent() {
    long now = channel.isActive() && !outputEnded ? channel.bytesBeforeWritable() : 0;
    if (now != unsent) {
      unsent = now;
      if (now > 0) {
        SLOW_CLIENTS.lags(channel, now);
      } else {
        SLOW_CLIENTS.forget(channel);
      }
    }
  }

  /** Closes the connection and logs why; only at DEBUG for a disconnect or a TLS failure. */
  public void fail(Throwable cause) {
    SocketAddress client = channel.remoteAddress();
    // Close first, since logging may run out of memory.
    close();
    boolean causedByClient =
        cause instanceof IOException
            || (cause instanceof DecoderException && cause.getCause() instanceof IOException);
    LOG.logf(
        causedByClient ? Logger.Level.DEBUG : Logger.Level.ERROR,
        cause,
        "The %s connection from %s failed",
        settings,
        client);
  }

  /**
   * Half-closes once the output is written, and closes when the client has. Closing with unread
   * input would reset the connection, which fails the client's writes and can lose the last reply.
   * The protocol must keep reading, and write no more.
   */
  public void closeAfterClient() {
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              if (!written.isSuccess()) {
                close();
                return;
              }
              var unusedTimer =
                  channel.eventLoop().schedule(this::close, LINGER_MILLIS, TimeUnit.MILLISECONDS);
              outputEnded = true;
              countUnsent();
              var unusedShutdown = ((DuplexChannel) channel).shutdownOutput();
            });
  }

  /** Closes without waiting for what is not yet written. */
  public void close() {
    var unused = channel.close();
  }
}
