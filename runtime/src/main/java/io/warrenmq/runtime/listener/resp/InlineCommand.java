package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Splits an inline command, as typed into {@code nc}, into words. A quote is special only at the
 * start of a word, so JSON without spaces needs no quoting. Each character stands for one byte.
 */
final class InlineCommand {
  /** Any web page can post to localhost, and the lines of its body must not run as commands. */
  private static final Pattern HTTP =
      Pattern.compile("(?is)(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) .* HTTP/\\d.*|Host:.*");

  private final String line;
  private int at;

  private InlineCommand(String line) {
    this.line = line;
  }

  static List<byte[]> split(String line) throws ProtocolError {
    if (HTTP.matcher(line).matches()) {
      throw new ProtocolError("this port speaks RESP, not HTTP");
    }
    return new InlineCommand(line).words();
  }

  private List<byte[]> words() throws ProtocolError {
    List<byte[]> words = new ArrayList<>();
    while (at < line.length()) {
      char first = line.charAt(at);
      if (isAtGap()) {
        at++;
      } else {
        words.add((first == '"' || first == '\'' ? quoted(first) : bare()).getBytes(ISO_8859_1));
      }
    }
    return words;
  }

  private boolean isAtGap() {
    return at == line.length() || line.charAt(at) <= ' ';
  }

  private String bare() {
    int start = at;
    while (!isAtGap()) {
      at++;
    }
    return line.substring(start, at);
  }

  private String quoted(char quote) throws ProtocolError {
    StringBuilder word = new StringBuilder();
    at++;
    for (char next = take(); next != quote; next = take()) {
      boolean escapes = next == '\\' && (quote == '"' || line.startsWith("'", at));
      word.append(escapes ? escaped() : next);
    }
    if (!isAtGap()) {
      throw new ProtocolError("a closing quote must end its word");
    }
    return word.toString();
  }

  private char escaped() throws ProtocolError {
    char code = take();
    if (code == 'x' && isHexDigit(at) && isHexDigit(at + 1)) {
      at += 2;
      return (char) HexFormat.fromHexDigits(line, at - 2, at);
    }
    return switch (code) {
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      default -> code;
    };
  }

  private boolean isHexDigit(int index) {
    return index < line.length() && HexFormat.isHexDigit(line.charAt(index));
  }

  private char take() throws ProtocolError {
    if (at == line.length()) {
      throw new ProtocolError("unbalanced quotes in request");
    }
    return line.charAt(at++);
  }
}
