package io.warrenmq.runtime.listener.amqp.wire;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** AMQP's reply codes. The 4xx errors close a channel, and the 5xx errors the connection. */
public enum ReplyCode {
  NO_ROUTE(312),
  CONNECTION_FORCED(320),
  ACCESS_REFUSED(403),
  NOT_FOUND(404),
  RESOURCE_LOCKED(405),
  PRECONDITION_FAILED(406),
  FRAME_ERROR(501),
  SYNTAX_ERROR(502),
  COMMAND_INVALID(503),
  CHANNEL_ERROR(504),
  UNEXPECTED_FRAME(505),
  RESOURCE_ERROR(506),
  NOT_ALLOWED(530),
  NOT_IMPLEMENTED(540),
  INTERNAL_ERROR(541);

  private final int code;

  ReplyCode(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public AmqpException error(String format, @Nullable Object... arguments) {
    return new AmqpException(this, String.format(Locale.ROOT, format, arguments));
  }
}
