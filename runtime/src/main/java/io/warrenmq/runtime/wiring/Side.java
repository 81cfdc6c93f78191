package io.warrenmq.runtime.wiring;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** One side of a channel, and the attributes that Warren reads there. */
@SuppressWarnings("ImmutableEnumChecker") // The set is filled once, in the constructor.
public enum Side {
  INCOMING(
      "routing-keys",
      "match",
      "temporary",
      "prefetch",
      "concurrency",
      "broadcast",
      "pausable",
      "initially-paused",
      "pausable.initially-paused"),
  OUTGOING("default-routing-key", "merge");

  static final String MATCH_HEADERS = "match-headers.";

  private final Set<String> attributes =
      new TreeSet<>(
          List.of("connector", "enabled", "queue.name", "exchange.name", "exchange.type"));

  Side(String... own) {
    attributes.addAll(List.of(own));
  }

  Set<String> attributes() {
    return attributes;
  }

  boolean reads(String attribute) {
    return attributes.contains(attribute)
        || (this == INCOMING
            && (attribute.startsWith(MATCH_HEADERS) || isListItem(attribute, "routing-keys")));
  }

  /** As YAML gives them. */
  static boolean isListItem(String attribute, String list) {
    return attribute.matches(Pattern.quote(list) + "\\[\\d+]");
  }

  Side other() {
    return this == INCOMING ? OUTGOING : INCOMING;
  }

  String prefix() {
    return "mp.messaging." + name().toLowerCase(Locale.ROOT) + ".";
  }

  /** The name of a setting, as one writes it in a properties file. */
  public String key(String channel, String attribute) {
    return prefix() + (channel.contains(".") ? '"' + channel + '"' : channel) + "." + attribute;
  }
}
