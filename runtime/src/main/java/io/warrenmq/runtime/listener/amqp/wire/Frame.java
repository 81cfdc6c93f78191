package io.warrenmq.runtime.listener.amqp.wire;

/**
 * One frame. Its payload can be read until the next frame is asked for.
 *
 * <pre>
 * | type: 1 | channel: 2 | size: 4 | payload | 0xCE |
 * </pre>
 */
public record Frame(int type, int channel, Fields payload) {
  public static final int METHOD = 1;
  public static final int HEADER = 2;
  public static final int BODY = 3;
  public static final int HEARTBEAT = 8;

  /** The largest frame before the handshake has agreed on a size. */
  static final int INITIAL_MAX_BYTES = 8192;

  static final int HEAD_BYTES = 7;
  static final int OVERHEAD_BYTES = HEAD_BYTES + 1;
  static final byte END = (byte) 0xCE;

  /** A content header's class, weight and body size, which come before the properties. */
  static final int CONTENT_HEADER_BYTES = 12;

  /** "AMQP", 0, 0, 9, 1: what a client opens with. */
  static final long PROTOCOL_HEADER = 0x414D5150_00000901L;
}
