package io.warrenmq.runtime.channel.attributes;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One side of a channel, and the attributes that Warren reads there. */
public enum Direction {
  INCOMING,
  OUTGOING;

  public static final String MATCH_HEADERS = "match-headers.";

  /** The attributes that have a fixed name. */
  public Set<String> attributes() {
    return AttributeDefinition.ALL.stream()
        .filter(it -> it.direction() != other() && !it.name().startsWith(MATCH_HEADERS))
        .map(AttributeDefinition::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public boolean reads(String attribute) {
    return attributes().contains(attribute)
        || (this == INCOMING
            && (attribute.startsWith(MATCH_HEADERS) || isListItem(attribute, "routing-keys")));
  }

  /** YAML turns a list into keys such as {@code routing-keys[0]}. */
  static boolean isListItem(String attribute, String list) {
    return attribute.matches(Pattern.quote(list) + "\\[\\d+]");
  }

  public Direction other() {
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
