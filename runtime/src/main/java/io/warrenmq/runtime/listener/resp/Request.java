package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.Limits;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** One command. Its words are read from first to last, and a bad one is a {@link Refusal}. */
final class Request {
  private static final int SHOWN_BYTES = 128;

  /** What a word takes in memory beyond its bytes. */
  private static final int WORD_OVERHEAD = 32;

  private final List<byte[]> words;
  private final long reservedBytes;
  private final long memoryBytes;
  private int next;
  private Set<String> options = Set.of();

  Request(List<byte[]> words, long reservedBytes) {
    this.words = words;
    this.reservedBytes = reservedBytes;
    long bytes = 0;
    for (byte[] word : words) {
      bytes += word.length + WORD_OVERHEAD;
    }
    memoryBytes = bytes;
  }

  long reservedBytes() {
    return reservedBytes;
  }

  long memoryBytes() {
    return memoryBytes;
  }

  int wordsLeft() {
    return words.size() - next;
  }

  boolean hasMore() {
    return wordsLeft() > 0;
  }

  boolean isSameAs(Request other) {
    boolean same = words.size() == other.words.size();
    for (int i = 0; same && i < words.size(); i++) {
      same = Arrays.equals(words.get(i), other.words.get(i));
    }
    return same;
  }

  byte[] bytes() {
    if (!hasMore()) {
      throw wrongNumberOfArguments();
    }
    return words.get(next++);
  }

  void end() {
    if (hasMore()) {
      throw wrongNumberOfArguments();
    }
  }

  Refusal wrongNumberOfArguments() {
    return new Refusal("wrong number of arguments for '%s' command".formatted(upperCase(0)));
  }

  /** A command, an option or a state, in upper case. */
  String keyword() {
    bytes();
    return upperCase(next - 1);
  }

  private String upperCase(int index) {
    return shown(index).toUpperCase(Locale.ROOT);
  }

  private String shown(int index) {
    byte[] word = words.get(index);
    return new String(word, 0, Math.min(word.length, SHOWN_BYTES), UTF_8);
  }

  /** A keyword that may come only once. */
  String option() {
    String option = keyword();
    options = new HashSet<>(options);
    if (!options.add(option)) {
      throw new Refusal("the option " + option + " is given twice");
    }
    return option;
  }

  /** Refuses the word that was read last. */
  Refusal unknown(String what) {
    return new Refusal("unknown %s '%s'".formatted(what, shown(next - 1)));
  }

  String queue() {
    return name("queue name");
  }

  String name(String what) {
    return Limits.checkName(what, text(what));
  }

  /** Refuses invalid UTF-8, since two different names could decode to the same text. */
  String text(String what) {
    byte[] word = bytes();
    String text = new String(word, UTF_8);
    if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(word, text.getBytes(UTF_8))) {
      throw new Refusal("the " + what + " is not UTF-8");
    }
    return text;
  }

  long number(String what, long least, long most) {
    String digits = keyword();
    try {
      long number = Long.parseLong(digits);
      if (number >= least && number <= most) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw new Refusal("%s is '%s'; it must be a whole number".formatted(what, shown(next - 1)));
    }
    throw new Refusal("%s is %s; it must be from %d to %d".formatted(what, digits, least, most));
  }

  Duration millis(String what, long least) {
    return Duration.ofMillis(number(what, least, Limits.MAX_DELAY.toMillis()));
  }

  Duration delay() {
    return Limits.checkDelay(Duration.ofMillis(number("DELAY", Long.MIN_VALUE, Long.MAX_VALUE)));
  }

  /** The rest of a command whose only option is {@code COUNT}. */
  long countOr(long otherwise) {
    long count = otherwise;
    while (hasMore()) {
      if (!option().equals("COUNT")) {
        throw unknown("option");
      }
      count = count();
    }
    return count;
  }

  long count() {
    return number("COUNT", 1, Long.MAX_VALUE);
  }
}
