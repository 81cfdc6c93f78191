package io.warrenmq.runtime.wiring;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One side of a channel, and the attributes that Warren reads there. */
public enum Side {
  INCOMING,
  OUTGOING;

  static final String MATCH_HEADERS = "match-headers.";

  /** Those with a fixed name. */
  Set<String> attributes() {
    return Attribute.ALL.stream()
        .filter(it -> it.side() != other() && !it.name().startsWith(MATCH_HEADERS))
        .map(Attribute::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  boolean reads(String attribute) {
    return attributes().contains(attribute)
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
