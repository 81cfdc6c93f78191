package io.warrenmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;

/** The fixed limits on what a message and a name may be. Each check returns its argument. */
public final class Limits {
  /** Ten years, leap days included. */
  public static final Duration MAX_DELAY = Duration.ofDays(3653);

  public static final int MAX_PRIORITY = 9;

  /** For names, keys, groups and other short texts, in bytes of UTF-8. */
  public static final int MAX_NAME_BYTES = 255;

  private static final int QUOTED_CHARACTERS = 80;

  private Limits() {}

  /** A negative delay means now, and is returned as zero. */
  public static Duration checkDelay(Duration delay) {
    if (delay.compareTo(MAX_DELAY) > 0) {
      throw new DelayTooLongException(
          "A delay of " + delay.toDays() + " days is over the limit of 10 years");
    }
    return delay.isNegative() ? Duration.ZERO : delay;
  }

  /** Checks a name, key or group; {@code what} says which. */
  public static String checkName(String what, String name) {
    if (name.isEmpty()) {
      throw new InvalidValueException(
          "The %s is empty; it takes 1 to %d bytes of UTF-8".formatted(what, MAX_NAME_BYTES));
    }
    return checkText(what, name);
  }

  /** Checks a short text that may be empty. */
  public static String checkText(String what, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > MAX_NAME_BYTES) {
      throw new InvalidValueException(
          "The %s %s has %d bytes of UTF-8; at most %d are allowed"
              .formatted(what, quote(text), bytes.length, MAX_NAME_BYTES));
    }
    // Half a surrogate pair would be stored as '?', and two keys could become one.
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new InvalidValueException(
          "The %s %s has half a surrogate pair; only whole Unicode text is allowed"
              .formatted(what, quote(text)));
    }
    return text;
  }

  static String quote(String text) {
    String start =
        text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text;
    return "'" + start.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?") + "'";
  }
}
