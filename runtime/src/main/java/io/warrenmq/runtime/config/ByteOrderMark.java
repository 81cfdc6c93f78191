package io.warrenmq.runtime.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;

/**
 * Quarkus reads a properties file's byte-order mark as part of the first key, and so ignores that
 * setting. Warren refuses such a key, since starting to honour it could move the data directory.
 */
public final class ByteOrderMark {
  private static final Pattern MARKED = Pattern.compile("\uFEFF((?:%[^.]+\\.)?(.+))");

  private ByteOrderMark() {}

  /** The key without the mark, if the name has one and the key starts with the prefix. */
  public static Optional<String> hiddenKey(String name, String prefix) {
    Matcher marked = MARKED.matcher(name);
    return marked.matches() && marked.group(2).startsWith(prefix)
        ? Optional.of(marked.group(1))
        : Optional.empty();
  }

  /** The rest of an error sentence that starts with the key. */
  public static String explain(String name, Config config) {
    return "is ignored, because a byte-order mark comes before it in %s; save the file as UTF-8 without one"
        .formatted(config.getConfigValue(name).getSourceName());
  }
}
