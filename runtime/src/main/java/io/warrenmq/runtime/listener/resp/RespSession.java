package io.warrenmq.runtime.listener.resp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.ConnectionMemory;
import io.warrenmq.runtime.listener.Protocol;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One connection, on its event loop. Backpressure: a client that does not read stalls its replies,
 * which stalls its commands, which fills its backlog, which stops reads from the socket.
 */
final class RespSession extends SimpleChannelInboundHandler<ByteBuf> implements Protocol.Session {
  private static final int MAX_COMMANDS_BEFORE_LOGIN = 32;
  private static final Set<RespCommand> BEFORE_LOGIN =
      EnumSet.of(RespCommand.AUTH, RespCommand.HELLO, RespCommand.QUIT);
  private static final Set<RespCommand> NEVER_QUEUED =
      EnumSet.of(RespCommand.MULTI, RespCommand.EXEC, RespCommand.DISCARD, RespCommand.QUIT);

  private final RespProtocol protocol;
  private final Connection connection;
  private final Channel channel;
  private final RequestBacklog backlog;
  private final ReplyQueue replies;
  private final RespHandshake handshake;
  private final DequeueCommands dequeues;
  private final RequestParser parser;
  private final MultiExec transaction;

  /** No more input is parsed. The connection closes once its requests are answered. */
  private boolean ending;

  private boolean mayStillSend = true;
  private boolean closing;
  private int commandsBeforeLogin;
  private @Nullable Reply finalError;

  RespSession(RespProtocol protocol, Connection connection) {
    this.protocol = protocol;
    this.connection = connection;
    channel = connection.channel();
    // A script may close its side after its last command, and still read the replies.
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    backlog = new RequestBacklog(connection);
    replies = new ReplyQueue(channel, protocol.api, connection::wake);
    transaction =
        new MultiExec(new ConnectionMemory(connection, protocol.maxMessageBytes, Refusal::new));
    parser = new RequestParser(RequestParser.Bounds.BEFORE_LOGIN, connection::reserve);
    handshake =
        new RespHandshake(connection, () -> parser.setBounds(protocol.bounds), this::hangUp);
    dequeues = new DequeueCommands(protocol, connection, backlog, handshake::nil);
    connection.setTurn(this::advance);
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
          // If this request logs in, the next one is parsed with larger limits.
          runBacklog();
        }
      }
    } catch (ProtocolError e) {
      finalError = Reply.error("Protocol error: " + e.getMessage());
      end();
    }
    readIfThereIsRoom();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    advance();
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
    connection.wake();
  }

  @Override
  public void stop() {
    mayStillSend = !backlog.isEmpty();
    hangUp();
    advance();
  }

  private void advance() {
    if (closing) {
      return;
    }
    if (!channel.isActive()) {
      finishTransaction();
      return;
    }
    do {
      runBacklog();
    } while (replies.write());
    replies.requestSync();
    channel.flush();
    connection.countUnsent();
    readIfThereIsRoom();
    if (ending && backlog.isEmpty() && !transaction.isRunning() && replies.isEmpty()) {
      finish();
    }
  }

  private void readIfThereIsRoom() {
    channel.config().setAutoRead(ending || !backlog.isFull());
  }

  /** Runs the rest of an {@code EXEC} whose client has disconnected, so it never stops halfway. */
  private void finishTransaction() {
    do {
      while (transaction.isRunning() && replies.hasRoom()) {
        runQueued();
      }
    } while (replies.drop());
    replies.requestSync();
  }

  private void runBacklog() {
    while (mayRunNext()) {
      if (transaction.isRunning()) {
        runQueued();
      } else {
        Request request = backlog.take();
        protocol.operations.increment();
        answer(RespCommand.of(request), request, false);
      }
    }
  }

  /** Clients write a whole transaction before reading, so queuing ignores a full socket. */
  private boolean mayRunNext() {
    return (transaction.isRunning() || !backlog.isEmpty())
        && ((replies.hasRoom() && channel.isWritable())
            || (transaction.isOpen() && (replies.isEmpty() || replies.endsWithQueued())));
  }

  private void runQueued() {
    MultiExec.Queued next = transaction.take();
    answer(next.command(), next.request(), true);
  }

  private void answer(RespCommand command, Request request, boolean wasQueued) {
    try {
      run(command, request, wasQueued);
    } catch (WarrenException refusal) {
      replies.add(ReplyQueue.errorFor(refusal));
    }
    replies.countRequestBytes(request.memoryBytes());
  }

  private void run(RespCommand command, Request request, boolean wasQueued) {
    if (!handshake.isLoggedIn() && !BEFORE_LOGIN.contains(command)) {
      replies.add(RespHandshake.NOT_LOGGED_IN);
      return;
    }
    if (transaction.isOpen() && !NEVER_QUEUED.contains(command)) {
      transaction.add(command, request);
      replies.addQueued();
      return;
    }
    switch (command) {
      case AUTH -> replies.add(handshake.auth(request));
      case HELLO -> replies.add(handshake.hello(request));
      case QUIT -> replies.add(handshake.quit());
      case MULTI -> replies.add(transaction.multi(request));
      case EXEC -> replies.add(transaction.exec(request));
      case DISCARD -> replies.add(transaction.discard(request));
      case ENQUEUE -> protocol.sends.enqueue(request, replies);
      case PUBLISH -> protocol.sends.publish(request, replies);
      case DEQUEUE -> replies.addAndWait(dequeues.start(request, wasQueued));
      case ACK -> protocol.settles.ack(request, replies);
      case NACK -> protocol.settles.nack(request, replies);
      case TOUCH -> replies.add(protocol.settles.touch(request));
      case PING -> replies.add(request.hasMore() ? RespHandshake.echo(request) : Reply.PONG);
      case ECHO -> replies.add(RespHandshake.echo(request));
      case CLIENT -> replies.add(RespHandshake.client(request));
      case SELECT -> replies.add(RespHandshake.select(request));
      case COMMAND -> replies.add(RespHandshake.NO_COMMANDS);
      default -> replies.addAndWait(protocol.admin.run(command, request));
    }
  }

  private void end() {
    ending = true;
    dequeues.stopWaiting();
  }

  /** Stops taking input and drops the backlog. A running {@code EXEC} still finishes. */
  private void hangUp() {
    backlog.clear();
    finalError = null;
    end();
  }

  private void finish() {
    if (finalError != null) {
      replies.add(finalError);
      finalError = null;
      advance();
    } else {
      closing = true;
      closeOnceWritten();
    }
  }

  private void closeOnceWritten() {
    if (mayStillSend) {
      connection.closeAfterClient();
    } else {
      channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
  }
}
