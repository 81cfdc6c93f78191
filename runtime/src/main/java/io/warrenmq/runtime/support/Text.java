package io.warrenmq.runtime.support;

import java.util.regex.Pattern;

/** Keeps users' text as text in log lines and error messages. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Text() {}

  public static String quote(String text) {
    return "'" + oneLine(text) + "'";
  }

  /** Writes line breaks and other control characters as escapes. */
  public static String oneLine(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }
}
