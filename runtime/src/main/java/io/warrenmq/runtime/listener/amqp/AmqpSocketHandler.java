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
 * One connection's socket: its buffers, their bounds, and heartbeats. Whatever happens, on the
 * socket or in the broker, leads to a turn of the connection, which does all that can be done.
 */
final class AmqpSocketHandler extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = Logger.getLogger(AmqpProtocol.class);

  /** Reading goes on this far past a frame that has to wait, so a close is seen. Over a frame. */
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

  /** Asks for a turn. Any thread may call it. */
  void wake() {
    connection.wake();
  }

  void after(long millis, Runnable action) {
    var unused = channel.eventLoop().schedule(action, millis, MILLISECONDS);
  }

  private void takeTurn() {
    try {
      turn.run();
    } catch (RuntimeException | Error e) {
      // The next turn gives back what the client holds, and must meet no input that fails it again.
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

  /** Whether the socket has closed. What came before that may still be in {@link #in}. */
  boolean hasEnded() {
    return ended;
  }

  boolean isWritable() {
    return channel.isWritable();
  }

  /** Says that this much of the output was deliveries, which bound themselves. */
  void countAsDelivered(long bytes) {
    deliveredBytes += bytes;
  }

  /**
   * Whether the client asks for replies that it does not read. A full socket alone must not stop
   * the input: many clients read on only once the ack or publish that they are writing has gone.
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
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    wake();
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

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    connection.fail(cause);
  }
}
