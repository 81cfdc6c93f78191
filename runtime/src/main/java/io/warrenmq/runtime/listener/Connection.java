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
  private static final AtomicLong ROOM = new AtomicLong(Runtime.getRuntime().maxMemory() / 4);

  /** Direct memory is by default as large as the heap. */
  private static final SlowClients LAGGARDS = new SlowClients(Runtime.getRuntime().maxMemory() / 2);

  /** How long a client has to close its side, once all is written. */
  private static final long LINGER_MILLIS = 5000;

  /** A turn that fails more often than this is a bug, and no shortage that will pass. */
  private static final int MAX_REPEATED_TURNS = 30;

  private final Channel channel;
  private final ListenerSettings endpoint;
  private final Future<?> deadline;
  private final Wakeups.Wakeup wakeup;
  private Runnable turn = () -> {};
  private volatile @Nullable Throwable failureElsewhere;
  private int failedTurns;
  private boolean outputEnded;
  private long reserved;
  private long unsent;

  Connection(Channel channel, ListenerSettings endpoint, Wakeups wakeups) {
    this.channel = channel;
    this.endpoint = endpoint;
    wakeup = wakeups.new Wakeup(channel.eventLoop(), this::takeTurn);
    deadline =
        channel
            .eventLoop()
            .schedule(this::close, endpoint.handshakeTimeout.toMillis(), TimeUnit.MILLISECONDS);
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
    failureElsewhere = cause;
    wake();
  }

  public void takeTurn() {
    try {
      Throwable failure = failureElsewhere;
      if (failure != null) {
        fail(failure);
        failureElsewhere = null;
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
    return !endpoint.users.isEmpty();
  }

  /** Whether this is a user's password. After a false, answer and close. */
  public boolean login(String user, byte[] password) {
    boolean accepted = endpoint.users.accept(user, password);
    if (!accepted) {
      LOG.warnf(
          "The %s listener refused the login of %s from %s",
          endpoint, Text.quote("%.80s".formatted(user)), channel.remoteAddress());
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
    if (ROOM.addAndGet(-bytes) < 0) {
      ROOM.addAndGet(bytes);
      return false;
    }
    reserved += bytes;
    return true;
  }

  public void release(long bytes) {
    long released = Math.min(bytes, reserved);
    reserved -= released;
    ROOM.addAndGet(released);
  }

  /** Call it after writing, and when the channel is writable again. It may close a connection. */
  public void countUnsent() {
    long now = channel.isActive() && !outputEnded ? channel.bytesBeforeWritable() : 0;
    if (now != unsent) {
      unsent = now;
      if (now > 0) {
        LAGGARDS.lags(channel, now);
      } else {
        LAGGARDS.forget(channel);
      }
    }
  }

  /** Closes over an exception. A client that vanished or failed at TLS is no news. */
  public void fail(Throwable cause) {
    SocketAddress client = channel.remoteAddress();
    // Before the log line, which may fail for want of memory.
    close();
    boolean clientsFault =
        cause instanceof IOException
            || (cause instanceof DecoderException && cause.getCause() instanceof IOException);
    LOG.logf(
        clientsFault ? Logger.Level.DEBUG : Logger.Level.ERROR,
        cause,
        "The %s connection from %s failed",
        endpoint,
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
