package io.warrenmq.runtime.listener.amqp.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import org.jspecify.annotations.Nullable;

/** Buffers a connection's input and splits it into frames. */
public final class FrameReader {
  public static final int PROTOCOL_HEADER_BYTES = Long.BYTES;

  private final ByteBufAllocator allocator;
  private ByteBuf input = Unpooled.EMPTY_BUFFER;
  private int maxFrameBytes = Frame.INITIAL_MAX_BYTES;
  private boolean discarding;

  public FrameReader(ByteBufAllocator allocator) {
    this.allocator = allocator;
  }

  public void setMaxFrameBytes(int bytes) {
    maxFrameBytes = bytes;
  }

  /** Takes ownership of the buffer. */
  public void add(ByteBuf bytes) {
    if (discarding) {
      bytes.release();
    } else {
      input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, input, bytes);
    }
  }

  public int bufferedBytes() {
    return input.readableBytes();
  }

  /** Returns whether the client asks for AMQP 0-9-1. The whole header must have arrived. */
  public boolean readProtocolHeader() {
    return input.readLong() == Frame.PROTOCOL_HEADER;
  }

  public boolean isNext(Method method) {
    int at = input.readerIndex();
    return bufferedBytes() >= Frame.HEAD_BYTES + Integer.BYTES
        && input.getByte(at) == Frame.METHOD
        && input.getInt(at + Frame.HEAD_BYTES) == method.id;
  }

  /** Null until a whole frame has arrived. After a framing error all input is discarded. */
  public @Nullable Frame next() {
    if (bufferedBytes() < Frame.HEAD_BYTES) {
      return null;
    }
    int at = input.readerIndex();
    int type = input.getUnsignedByte(at);
    long size = input.getUnsignedInt(at + 3);
    if ((type < Frame.METHOD || type > Frame.BODY) && type != Frame.HEARTBEAT) {
      throw broken(ReplyCode.FRAME_ERROR.error("unknown frame type %d", type));
    }
    // Some clients leave the overhead out of the size, and RabbitMQ lets them.
    if (size > maxFrameBytes) {
      throw broken(
          ReplyCode.FRAME_ERROR.error(
              "a frame has %d bytes, and the most is %d", size, maxFrameBytes));
    }
    if (bufferedBytes() < size + Frame.OVERHEAD_BYTES) {
      return null;
    }
    int channel = input.getUnsignedShort(at + 1);
    ByteBuf payload = input.skipBytes(Frame.HEAD_BYTES).readSlice((int) size);
    if (input.readByte() != Frame.END) {
      throw broken(ReplyCode.FRAME_ERROR.error("a frame does not end where its size says"));
    }
    return new Frame(type, channel, new Fields(payload));
  }

  private AmqpException broken(AmqpException error) {
    discard();
    return error;
  }

  /** Frees what has been read, so that an idle connection holds no buffer. */
  public void trim() {
    if (input.isReadable()) {
      input.discardSomeReadBytes();
    } else {
      free();
    }
  }

  /** Drops all input, now and later. */
  public void discard() {
    discarding = true;
    free();
  }

  private void free() {
    input.release();
    input = Unpooled.EMPTY_BUFFER;
  }
}
