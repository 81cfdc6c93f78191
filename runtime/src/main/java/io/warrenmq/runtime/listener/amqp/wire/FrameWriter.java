package io.warrenmq.runtime.listener.amqp.wire;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.util.Map;

/** Encodes frames, and batches them into few socket writes. */
public final class FrameWriter {
  private static final int FIRST_BUFFER_BYTES = 8 << 10;
  private static final int BATCH_BYTES = 64 << 10;
  private static final int MAX_SHORT_STRING_BYTES = 255;
  private static final int BASIC_CLASS = 60;

  private final Channel socket;
  private ByteBuf out = Unpooled.EMPTY_BUFFER;
  private int frameStart;
  private int maxFrameBytes = Frame.INITIAL_MAX_BYTES;
  private long totalBytes;

  public FrameWriter(Channel socket) {
    this.socket = socket;
  }

  public void setMaxFrameBytes(int bytes) {
    maxFrameBytes = bytes;
  }

  /** The size of all frames encoded so far. */
  public long totalBytes() {
    return totalBytes;
  }

  /** Begins a method. Its fields follow, and then {@link #end}. */
  public FrameWriter method(int channel, Method method) {
    begin(Frame.METHOD, channel).writeInt(method.id);
    return this;
  }

  public FrameWriter octet(int value) {
    out.writeByte(value);
    return this;
  }

  /** An octet that holds a single flag. */
  public FrameWriter bit(boolean value) {
    return octet(value ? 1 : 0);
  }

  public FrameWriter shortInt(int value) {
    out.writeShort(value);
    return this;
  }

  /** Capped at the largest signed int, which is all that some clients can read. */
  public FrameWriter longInt(long value) {
    out.writeInt((int) Math.min(value, Integer.MAX_VALUE));
    return this;
  }

  public FrameWriter longLongInt(long value) {
    out.writeLong(value);
    return this;
  }

  /** Truncates a text that is too long, at a character boundary. */
  public FrameWriter shortString(String text) {
    int start = out.writeByte(0).writerIndex();
    int length = ByteBufUtil.writeUtf8(out, text);
    if (length > MAX_SHORT_STRING_BYTES) {
      length = MAX_SHORT_STRING_BYTES;
      while ((out.getByte(start + length) & 0xC0) == 0x80) {
        length--;
      }
    }
    out.setByte(start - 1, length).writerIndex(start + length);
    return this;
  }

  public FrameWriter longString(String text) {
    ByteBufUtil.writeUtf8(out.writeInt(ByteBufUtil.utf8Bytes(text)), text);
    return this;
  }

  public FrameWriter table(Map<String, ?> values) {
    out.writeBytes(Table.of(values).encoded());
    return this;
  }

  public void end() {
    int size = out.writerIndex() - frameStart - Frame.HEAD_BYTES;
    out.setInt(frameStart + 3, size).writeByte(Frame.END);
    totalBytes += size + Frame.OVERHEAD_BYTES;
    if (out.readableBytes() >= BATCH_BYTES) {
      flush();
    }
  }

  /** The frames that follow a method with content. */
  public void content(int channel, byte[] properties, byte[] body) {
    begin(Frame.HEADER, channel).writeShort(BASIC_CLASS).writeShort(0).writeLong(body.length);
    out.writeBytes(properties);
    end();
    int most = maxFrameBytes - Frame.OVERHEAD_BYTES;
    for (int sent = 0; sent < body.length; sent += most) {
      begin(Frame.BODY, channel).writeBytes(body, sent, Math.min(most, body.length - sent));
      end();
    }
  }

  /** Closes the channel or, for number 0, the connection. */
  public void close(int channel, AmqpException error, Method cause) {
    method(channel, channel == 0 ? Method.CONNECTION_CLOSE : Method.CHANNEL_CLOSE)
        .shortInt(error.reply().code())
        .shortString(requireNonNull(error.getMessage()));
    out.writeInt(cause.id);
    end();
  }

  public void heartbeat() {
    begin(Frame.HEARTBEAT, 0);
    end();
  }

  public void protocolHeader() {
    buffer().writeLong(Frame.PROTOCOL_HEADER);
  }

  private ByteBuf begin(int type, int channel) {
    frameStart = buffer().writerIndex();
    return out.writeByte(type).writeShort(channel).writeInt(0);
  }

  private ByteBuf buffer() {
    if (out.capacity() == 0) {
      out = socket.alloc().ioBuffer(FIRST_BUFFER_BYTES);
    }
    return out;
  }

  public void flush() {
    if (out.isReadable()) {
      ByteBuf batch = out;
      out = Unpooled.EMPTY_BUFFER;
      socket.writeAndFlush(batch).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }
  }
}
