package io.warrenmq.runtime.listener.amqp.wire;

import io.warrenmq.runtime.backend.Text;

/** Why a channel or a connection is closed. The message is the text that the client gets. */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reply reply;

  Fault(Reply reply, String reason) {
    super(reply + " - " + Text.oneLine(reason), null, false, false);
    this.reply = reply;
  }

  public Reply reply() {
    return reply;
  }

  public boolean closesOnlyTheChannel() {
    return reply.code() / 100 == 4;
  }
}
