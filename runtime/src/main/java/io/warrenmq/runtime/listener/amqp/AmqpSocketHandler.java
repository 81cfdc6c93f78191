package io.warrenmq.runtime.listener.amqp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.amqp.wire.FrameReader;
import io.warrenmq.runtime.listener.amqp.wire.FrameWriter;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One connection's socket: its buffers, their limits, and heartbeats. Every event, from the socket
 * or the broker, leads to a turn of the {@link Connection}.
 */
final class AmqpSocketHandler extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = Logger.getLogger(AmqpProtocol.class);

  /** How far to read past a frame that has to wait, to notice a close. More than one frame. */
  private static final int READ_AHEAD_BYTES = 256 << 10;

  private static final int MAX_UNREAD_REPLY_BYTES = 256 << 10;

  final FrameReader in;
  final FrameWriter out;

  private final Connection connection;
  private final Channel channel;
  private final Runnable turn;
  private @Nullable IdleStateHandler heartbeats;
  private long deliveredBytes;
  private long replyBytesWhenLastWritable;
  private boolean ended;

  AmqpSocketHandler(Connection connection, Runnable turn) {
    this.connection = connection;
    this.turn = turn;
    connection.setTurn(this::takeTurn);
    channel = connection.channel();
    in = new FrameReader(channel.alloc());
    out = new FrameWriter(channel);
  }

  void tune(int maxFrameBytes, int heartbeatSeconds) {
    in.setMaxFrameBytes(maxFrameBytes);
    out.setMaxFrameBytes(maxFrameBytes);
    if (heartbeatSeconds > 0 && !ended) {
      long millis = SECONDS.toMillis(heartbeatSeconds);
      heartbeats = new IdleStateHandler(millis * 2, millis / 2, 0, MILLISECONDS);
      channel.pipeline().addFirst(heartbeats);
    }
  }

  /** Schedules a turn. Any thread may call it. */
  void wake() {
    connection.wake();
  }

  /** Drops the connection without an AMQP close. Any thread may call it. */
  void abort(Throwable cause) {
    connection.failSoon(cause);
  }

  void after(long millis, Runnable action) {
    var unused = channel.eventLoop().schedule(action, millis, MILLISECONDS);
  }

  private void takeTurn() {
    try {
      turn.run();
    } catch (RuntimeException | Error e) {
      // The next turn requeues the client's messages, and must not fail on the same input.
      in.discard();
      throw e;
    }
    in.trim();
    out.flush();
    connection.countUnsent();
    boolean reading = in.bufferedBytes() < READ_AHEAD_BYTES;
    if (!ended && reading != channel.config().isAutoRead()) {
      channel.config().setAutoRead(reading);
      if (heartbeats != null) {
        heartbeats.resetReadTimeout();
      }
    }
  }

  /** Whether the socket has closed. Unhandled frames may still be in {@link #in}. */
  boolean hasEnded() {
    return ended;
  }

  boolean isWritable() {
    return channel.isWritable();
  }

  /** Exempts output from the limit on unread replies, since credit already bounds deliveries. */
  void countAsDelivered(long bytes) {
    deliveredBytes += bytes;
  }

  /**
   * A full socket alone must not stop the input, or it would deadlock with the many clients that do
   * not read while they are blocked writing an ack or a publish.
   */
  boolean hasTooManyUnreadReplies() {
    long replyBytes = out.totalBytes() - deliveredBytes;
    if (isWritable() || ended) {
      replyBytesWhenLastWritable = replyBytes;
    }
    return replyBytes - replyBytesWhenLastWritable > MAX_UNREAD_REPLY_BYTES;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    in.add((ByteBuf) bytes);
    connection.takeTurn();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    ended = true;
    wake();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (!(event instanceof IdleStateEvent idle)) {
      return;
    }
    if (idle.state() == IdleState.WRITER_IDLE && isWritable()) {
      out.heartbeat();
      out.flush();
    } else if (idle.state() == IdleState.READER_IDLE && channel.config().isAutoRead()) {
      LOG.warnf("The AMQP client at %s has missed its heartbeats", channel.remoteAddress());
      connection.close();
    }
  }
}
