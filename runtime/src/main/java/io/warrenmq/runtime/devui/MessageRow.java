package io.warrenmq.runtime.devui;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.MessageView;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/**
 * A message as a page shows it. Times are in milliseconds, and what is absent is empty or 0.
 *
 * @param payload the start of the body, in hexadecimal if it is {@code binary}
 * @param cut whether the body is longer than the payload shown
 */
public record MessageRow(
    String id,
    String payload,
    boolean binary,
    boolean cut,
    int bytes,
    String contentType,
    Map<String, String> headers,
    String key,
    int attempts,
    long sentAt,
    long dueAt,
    long diedAt,
    String reason,
    String lastFailure) {
  private static final int SHOWN_BYTES = 4096;

  static MessageRow of(MessageView view) {
    byte[] body = view.body();
    int shown = Math.min(body.length, SHOWN_BYTES);
    boolean cut = shown < body.length;
    CharBuffer text = CharBuffer.allocate(shown);
    // The cut may split a character, which the decoder accepts if told that more input follows.
    boolean binary =
        UTF_8.newDecoder().decode(ByteBuffer.wrap(body, 0, shown), text, !cut).isError();
    Map<String, String> headers = new TreeMap<>();
    view.headers().forEach((name, value) -> headers.put(name, show(value)));
    return new MessageRow(
        view.id(),
        binary ? HexFormat.ofDelimiter(" ").formatHex(body, 0, shown) : text.flip().toString(),
        binary,
        cut,
        body.length,
        view.contentType().orElse(""),
        headers,
        view.key().orElse(""),
        view.attempts(),
        view.sentAt().toEpochMilli(),
        view.dueAt().toEpochMilli(),
        view.diedAt().map(Instant::toEpochMilli).orElse(0L),
        view.reason().orElse(""),
        view.lastFailure().orElse(""));
  }

  private static String show(Object header) {
    String text =
        header instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(header);
    return text.length() > SHOWN_BYTES ? text.substring(0, SHOWN_BYTES) + "…" : text;
  }
}
