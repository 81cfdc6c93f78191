package io.warrenmq.runtime.listener.resp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.Protocol;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One connection, on its event loop. Pressure runs backwards: a client that does not read stops its
 * replies, which stops its commands, which fills its backlog, which stops the reading.
 */
final class RespSession extends SimpleChannelInboundHandler<ByteBuf> implements Protocol.Session {
  private static final long LINGER_MILLIS = 5000;
  private static final int MAX_COMMANDS_BEFORE_LOGIN = 32;

  private final RespProtocol protocol;
  private final Connection connection;
  private final Channel channel;
  private final Backlog backlog;
  private final Replies replies;
  private final Handshake handshake;
  private final Dequeues dequeues;
  private final RequestParser parser;
  private final AtomicBoolean woken = new AtomicBoolean();

  /** No more input is taken, and the connection closes once what it has is answered. */
  private boolean ending;

  private boolean mayStillSend = true;
  private boolean closing;
  private int commandsBeforeLogin;
  private @Nullable Reply lastWords;

  RespSession(RespProtocol protocol, Connection connection) {
    this.protocol = protocol;
    this.connection = connection;
    channel = connection.channel();
    // A script may close its side after its last command, and still read the replies.
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    backlog = new Backlog(connection);
    replies = new Replies(channel, protocol.gateway, this::wake);
    parser = new RequestParser(RequestParser.Bounds.BEFORE_LOGIN, connection::reserve);
    handshake = new Handshake(connection, () -> parser.setBounds(protocol.bounds), this::hangUp);
    dequeues = new Dequeues(protocol, channel, backlog, handshake::nil);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
    try {
      for (Request request; !ending && (request = parser.next(in)) != null; ) {
        if (!handshake.isLoggedIn() && ++commandsBeforeLogin > MAX_COMMANDS_BEFORE_LOGIN) {
          throw new ProtocolError("too many commands before AUTH");
        }
        backlog.add(request);
        if (!handshake.isLoggedIn()) {
          // The bounds for the next request depend on this one.
          runBacklog();
        }
      }
    } catch (ProtocolError e) {
      lastWords = Reply.error("Protocol error: " + e.getMessage());
      end();
    }
    readIfThereIsRoom();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    advance();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    wake();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      mayStillSend = false;
      end();
      if (closing) {
        closeOnceWritten();
      }
      advance();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    hangUp();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    connection.fail(cause);
  }

  @Override
  public void stop() {
    mayStillSend = !backlog.isEmpty();
    hangUp();
    advance();
  }

  /** From any thread. Many replies that become ready together cost one task and one flush. */
  private void wake() {
    if (!woken.get() && woken.compareAndSet(false, true)) {
      channel.eventLoop().execute(this::wakeUp);
    }
  }

  private void wakeUp() {
    woken.set(false);
    try {
      advance();
    } catch (RuntimeException | OutOfMemoryError e) {
      // A reply may be lost, and the client would take each later one for the one before.
      connection.fail(e);
    }
  }

  private void advance() {
    if (closing || !channel.isActive()) {
      return;
    }
    do {
      runBacklog();
    } while (replies.write());
    replies.requestSync();
    channel.flush();
    connection.countUnsent();
    readIfThereIsRoom();
    if (ending && backlog.isEmpty() && replies.isEmpty()) {
      finish();
    }
  }

  private void readIfThereIsRoom() {
    channel.config().setAutoRead(ending || !backlog.isFull());
  }

  private void runBacklog() {
    while (!backlog.isEmpty() && replies.hasRoom() && channel.isWritable()) {
      Request request = backlog.take();
      try {
        run(request);
      } catch (WarrenException refusal) {
        replies.add(Replies.errorFor(refusal));
      }
      replies.weighLast(request.weight());
    }
  }

  private void run(Request request) {
    protocol.operations.increment();
    String command = request.keyword();
    switch (command) {
      case "AUTH" -> replies.add(handshake.auth(request));
      case "HELLO" -> replies.add(handshake.hello(request));
      case "QUIT" -> replies.add(handshake.quit());
      default -> {
        if (handshake.isLoggedIn()) {
          runLoggedIn(command, request);
        } else {
          replies.add(Handshake.NOT_LOGGED_IN);
        }
      }
    }
  }

  private void runLoggedIn(String command, Request request) {
    switch (command) {
      case "ENQUEUE" -> protocol.sends.enqueue(request, replies);
      case "PUBLISH" -> protocol.sends.publish(request, replies);
      case "DEQUEUE" -> replies.addAndWait(dequeues.start(request));
      case "ACK" -> protocol.settles.ack(request, replies);
      case "NACK" -> protocol.settles.nack(request, replies);
      case "TOUCH" -> replies.add(protocol.settles.touch(request));
      case "PING" -> replies.add(request.hasMore() ? Handshake.echo(request) : Reply.PONG);
      case "ECHO" -> replies.add(Handshake.echo(request));
      case "CLIENT" -> replies.add(Handshake.client(request));
      case "SELECT" -> replies.add(Handshake.select(request));
      case "COMMAND" -> replies.add(Handshake.NO_COMMANDS);
      default -> replies.addAndWait(protocol.console.run(command, request));
    }
  }

  private void end() {
    ending = true;
    dequeues.stopWaiting();
  }

  /** Ends, and drops the commands that have not started. */
  private void hangUp() {
    backlog.clear();
    lastWords = null;
    end();
  }

  private void finish() {
    if (lastWords != null) {
      replies.add(lastWords);
      lastWords = null;
      advance();
    } else {
      closing = true;
      closeOnceWritten();
    }
  }

  /** A close with input unread would reset the connection, and could cost the client its reply. */
  private void closeOnceWritten() {
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              if (mayStillSend && written.isSuccess()) {
                var unusedShutdown = ((DuplexChannel) channel).shutdownOutput();
                var unusedTimer =
                    channel
                        .eventLoop()
                        .schedule(connection::close, LINGER_MILLIS, TimeUnit.MILLISECONDS);
              } else {
                connection.close();
              }
            });
  }
}
