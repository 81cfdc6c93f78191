package io.warrenmq.runtime.channel.attributes;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.runtime.support.Text;
import java.util.Set;
import java.util.TreeSet;

/** Gathers mistakes, so that one failed build or start names them all. */
public final class Faults {
  private final Set<String> lines = new TreeSet<>();

  public void add(String line) {
    lines.add(Text.oneLine(line));
  }

  public void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new ConfigurationException(
          "Warren cannot run these channels:\n  - " + String.join("\n  - ", lines));
    }
  }
}
