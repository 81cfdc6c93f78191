package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.warrenmq.runtime.support.Text;
import java.util.List;

/** Something to write to a client. It is encoded only when its turn comes. */
interface Reply {
  Reply OK = line('+', "OK");
  Reply PONG = line('+', "PONG");
  Reply QUEUED = line('+', "QUEUED");

  void writeTo(ByteBuf out);

  static Reply error(String message) {
    return error("ERR", message);
  }

  /** An error ends at the first line break, so a name in it must not bring one. */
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

  /** The value's text is made when it is written, and so never on the broker's thread. */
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

  /** The next replies are the items. */
  static Reply arrayHead(int items) {
    return out -> head(out, '*', items);
  }

  /** Keys and values in turn. Only RESP3 has it. */
  static Reply map(List<Reply> items) {
    return out -> each(items).writeTo(head(out, '%', items.size() / 2));
  }

  /** One after the other, with nothing around them. */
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
