package io.warrenmq.runtime.listener;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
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
 * One client of a listener. Only its channel's event loop may call it, unless a method says
 * otherwise.
 */
public final class Connection {
  private static final Logger LOG = Logger.getLogger(Listener.class);

  /** What all connections of all listeners may still hold of input that is not yet whole. */
  private static final AtomicLong FREE_INPUT_BYTES =
      new AtomicLong(Runtime.getRuntime().maxMemory() / 4);

  /** Direct memory is by default as large as the heap. */
  private static final SlowClients SLOW_CLIENTS =
      new SlowClients(Runtime.getRuntime().maxMemory() / 2);

  /** How long a client has to close its side, once all is written. */
  private static final long LINGER_MILLIS = 5000;

  /** A turn that fails more often than this is a bug, and no shortage that will pass. */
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
   * Sets what a turn does: all that the protocol can do now. If a turn throws, the connection is
   * closed and further turns follow, in which the protocol gives back what the client held.
   */
  public void setTurn(Runnable newTurn) {
    turn = newTurn;
  }

  /** Asks for a turn. Any thread may call it, and calls before that turn cost next to nothing. */
  public void wake() {
    wakeup.request();
  }

  /** As {@link #fail}, from any thread. It needs no memory. */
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

  /** False only on a loopback listener while no user is set. */
  public boolean needsLogin() {
    return !settings.users.isEmpty();
  }

  /** Whether this is a user's password. After a false, answer and close. */
  public boolean login(String user, byte[] password) {
    boolean accepted = settings.users.accept(user, password);
    if (!accepted) {
      LOG.warnf(
          "The %s listener refused the login of %s from %s",
          settings, Text.quote("%.80s".formatted(user)), channel.remoteAddress());
    }
    return accepted;
  }

  /** Ends the protocol's handshake. A connection that does not get here in time is closed. */
  public void established() {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      deadline.cancel(false);
    } else {
      tls.handshakeFuture().addListener(done -> deadline.cancel(false));
    }
  }

  /**
   * Counts memory that holds part of a large message against a limit that all connections share.
   * The close releases what is left.
   *
   * @return false, with nothing counted, if there is no room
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

  /** Call it after writing, and when the channel is writable again. It may close a connection. */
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

  /** Closes over an exception. A client that vanished or failed at TLS is no news. */
  public void fail(Throwable cause) {
    SocketAddress client = channel.remoteAddress();
    // Before the log line, which may fail for want of memory.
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
   * Ends the output once it is written, and closes when the client has. A close with input unread
   * would reset the connection, which fails the client's writes and can cost it the last reply. The
   * protocol must go on reading, and write no more.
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
