package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.warrenmq.runtime.support.Text;
import java.util.List;

/** A RESP reply, which is encoded only when it is written to the socket. */
interface Reply {
  Reply OK = line('+', "OK");
  Reply PONG = line('+', "PONG");
  Reply QUEUED = line('+', "QUEUED");

  void writeTo(ByteBuf out);

  static Reply error(String message) {
    return error("ERR", message);
  }

  /** A line break would end the error early, so any in a client's text is escaped. */
  static Reply error(String code, String message) {
    return line('-', code + " " + Text.oneLine(message));
  }

  static Reply line(char type, String text) {
    byte[] bytes = (type + text + "\r\n").getBytes(UTF_8);
    return out -> out.writeBytes(bytes);
  }

  static Reply integer(long value) {
    return out -> head(out, ':', value);
  }

  /** Calls {@code toString} at write time, which keeps that work off the broker's thread. */
  static Reply text(Object value) {
    return out -> bulk(value.toString().getBytes(UTF_8)).writeTo(out);
  }

  static Reply bulk(byte[] bytes) {
    return out -> endLine(head(out, '$', bytes.length).writeBytes(bytes));
  }

  static Reply message(Object id, byte[] body) {
    return array(List.of(text(id), bulk(body)));
  }

  static Reply array(List<Reply> items) {
    return out -> each(items).writeTo(head(out, '*', items.size()));
  }

  /** Only the array's length. The replies that follow are its items. */
  static Reply arrayHead(int items) {
    return out -> head(out, '*', items);
  }

  /** Each entry is a key and its value. RESP2 has no maps, and gets them as one flat array. */
  static Reply map(List<Reply> entries, long version) {
    int size = entries.size();
    return out ->
        each(entries).writeTo(version == 2 ? head(out, '*', 2L * size) : head(out, '%', size));
  }

  /** The replies in sequence, with no array around them. */
  static Reply each(List<Reply> replies) {
    return out -> replies.forEach(reply -> reply.writeTo(out));
  }

  private static ByteBuf head(ByteBuf out, char type, long number) {
    return endLine(out.writeByte(type).writeBytes(Long.toString(number).getBytes(US_ASCII)));
  }

  private static ByteBuf endLine(ByteBuf out) {
    return out.writeShort('\r' << 8 | '\n');
  }
}
