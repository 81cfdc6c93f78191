package io.warrenmq.runtime.listener.amqp.wire;

import io.warrenmq.runtime.support.Text;

/** Why a channel or a connection is closed. The message is the text that the client gets. */
public final class AmqpException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ReplyCode reply;

  AmqpException(ReplyCode reply, String reason) {
    super(reply + " - " + Text.oneLine(reason), null, false, false);
    this.reply = reply;
  }

  public ReplyCode reply() {
    return reply;
  }

  public boolean closesOnlyTheChannel() {
    return reply.code() / 100 == 4;
  }
}
