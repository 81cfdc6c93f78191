package io.warrenmq.runtime.config.check;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.runtime.support.Text;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects what is wrong with the settings, so that one failed start names it all. */
public final class ConfigErrors {
  private final Set<String> lines = new LinkedHashSet<>();
  private final Set<String> keys = new LinkedHashSet<>();

  /** The text goes on from the key, as one sentence. */
  public void add(String key, String text) {
    keys.add(key);
    lines.add(Text.oneLine(key + " " + text));
  }

  public void refuse(String key, Object value, String allowed) {
    add(key, "is %s; it must be %s".formatted(Text.quote(value.toString()), allowed));
  }

  public void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new ConfigurationException(
          "Warren cannot start with these settings:\n  - " + String.join("\n  - ", lines), keys);
    }
  }
}
