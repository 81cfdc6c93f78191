package io.warrenmq.runtime.listener.amqp.wire;

import static io.warrenmq.runtime.support.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;

/** Reads the fields of one payload in turn. Each length is checked before anything is allocated. */
public final class Fields {
  private final ByteBuf in;

  public Fields(ByteBuf in) {
    this.in = in;
  }

  public int remaining() {
    return in.readableBytes();
  }

  int position() {
    return in.readerIndex();
  }

  public Method method() {
    return Method.of(need(4).readInt());
  }

  public int octet() {
    return need(1).readUnsignedByte();
  }

  /** Up to eight flags. */
  public Bits bits() {
    return new Bits(octet());
  }

  /** Flags, counted from 0 in the order of the method's fields. */
  public record Bits(int octet) {
    public boolean get(int index) {
      return (octet >> index & 1) != 0;
    }
  }

  public int shortInt() {
    return need(2).readUnsignedShort();
  }

  public long longInt() {
    return need(4).readUnsignedInt();
  }

  public long longLongInt() {
    return need(8).readLong();
  }

  /** Refuses invalid UTF-8, since two different names could decode to the same text. */
  public String shortString() {
    int length = octet();
    String text = need(length).toString(position(), length, UTF_8);
    if (text.indexOf('\uFFFD') >= 0 && !ByteBufUtil.isText(in, position(), length, UTF_8)) {
      throw ReplyCode.SYNTAX_ERROR.error("%s is not UTF-8", quote(text));
    }
    in.skipBytes(length);
    return text;
  }

  public byte[] longString() {
    return bytes(longInt());
  }

  public Table table() {
    return Table.parse(longString());
  }

  public byte[] bytes(long length) {
    need(length);
    byte[] bytes = new byte[(int) length];
    in.readBytes(bytes);
    return bytes;
  }

  /** Copies all that remains. */
  public void copyTo(byte[] target, int offset) {
    in.readBytes(target, offset, remaining());
  }

  public Fields skip(long length) {
    need(length).skipBytes((int) length);
    return this;
  }

  /** A reader of the next bytes, whose positions are relative to the same buffer. */
  Fields slice(long length) {
    int start = position();
    int end = skip(length).position();
    return new Fields(in.duplicate().setIndex(start, end));
  }

  private ByteBuf need(long length) {
    if (length > remaining()) {
      throw ReplyCode.FRAME_ERROR.error(
          "a field of %d bytes does not fit in the %d that are left", length, remaining());
    }
    return in;
  }
}
