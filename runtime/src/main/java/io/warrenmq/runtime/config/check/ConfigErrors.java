package io.warrenmq.runtime.config.check;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.runtime.support.Text;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Collects what is wrong with settings or channels, so that one failed build or start names it all.
 */
public final class ConfigErrors {
  private final String heading;
  private final Set<String> lines;
  private final Set<String> keys = new LinkedHashSet<>();

  public ConfigErrors() {
    this("Warren cannot start with these settings", new LinkedHashSet<>());
  }

  private ConfigErrors(String heading, Set<String> lines) {
    this.heading = heading;
    this.lines = lines;
  }

  /** Sorted, since channels are found in no fixed order. */
  public static ConfigErrors ofChannels() {
    return new ConfigErrors("Warren cannot run these channels", new TreeSet<>());
  }

  public void add(String sentence) {
    lines.add(Text.oneLine(sentence));
  }

  /** The text goes on from the key, as one sentence. */
  public void add(String key, String text) {
    keys.add(key);
    add(key + " " + text);
  }

  public void refuse(String key, Object value, String allowed) {
    add(key, "is %s; it must be %s".formatted(Text.quote(value.toString()), allowed));
  }

  public void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new ConfigurationException(heading + ":\n  - " + String.join("\n  - ", lines), keys);
    }
  }
}
