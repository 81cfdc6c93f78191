package io.warrenmq.runtime;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.runtime.backend.Text;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects what is wrong with the settings, so that one failed start names it all. */
final class Problems {
  private final Set<String> lines = new LinkedHashSet<>();
  private final Set<String> keys = new LinkedHashSet<>();

  /** The text goes on from the key, as one sentence. */
  void add(String key, String text) {
    keys.add(key);
    lines.add(Text.oneLine(key + " " + text));
  }

  void refuse(String key, Object value, String allowed) {
    add(key, "is %s; it must be %s".formatted(Text.quote(value.toString()), allowed));
  }

  void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new ConfigurationException(
          "Warren cannot start with these settings:\n  - " + String.join("\n  - ", lines), keys);
    }
  }
}
