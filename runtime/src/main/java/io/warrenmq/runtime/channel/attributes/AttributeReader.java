package io.warrenmq.runtime.channel.attributes;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.config.StrippedValues;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The typed attributes of one side of a channel. A bad value is reported, and reads as unset. */
public final class AttributeReader {
  private static final List<String> TRUE = List.of("true", "yes", "on", "y", "1");
  private static final List<String> FALSE = List.of("false", "no", "off", "n", "0");

  private final Map<String, AttributeValue> settings = new TreeMap<>();
  private final ConfigErrors errors;

  /** A reader for a side that has no attributes. */
  public AttributeReader(ConfigErrors errors) {
    this.errors = errors;
  }

  public AttributeReader(
      ChannelSettings all, Direction direction, String channel, ConfigErrors errors) {
    this(errors);
    settings.putAll(all.connectorWide());
    settings.putAll(all.of(direction, channel));
    settings
        .entrySet()
        .removeIf(it -> !direction.reads(it.getKey()) || it.getValue().value().isEmpty());
  }

  public Optional<AttributeValue> get(String attribute) {
    return Optional.ofNullable(settings.get(attribute));
  }

  public boolean has(String attribute) {
    return settings.containsKey(attribute);
  }

  public Optional<String> name(String attribute) {
    return get(attribute).map(setting -> checked(setting, setting.value()));
  }

  /** A list with commas or with indexes. Only the source with the highest ordinal counts. */
  public List<String> names(String attribute) {
    List<AttributeValue> given = withListItems(attribute);
    int strongest = given.stream().mapToInt(AttributeValue::ordinal).max().orElse(0);
    return given.stream()
        .filter(setting -> setting.ordinal() == strongest)
        .flatMap(
            setting ->
                Stream.of(setting.value().split(","))
                    .map(item -> checked(setting, StrippedValues.strip(item))))
        .distinct()
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private String checked(AttributeValue setting, String text) {
    try {
      Limits.checkText("value", text);
    } catch (InvalidValueException e) {
      errors.add(setting.key() + ": " + e.getMessage());
    }
    return text;
  }

  public boolean flag(String attribute, boolean absent) {
    List<String> words = Stream.concat(TRUE.stream(), FALSE.stream()).toList();
    return word(attribute, words, "true or false").map(TRUE::contains).orElse(absent);
  }

  public Optional<ExchangeType> exchangeType() {
    List<String> types = List.of("topic", "fanout", "direct", "headers");
    return word("exchange.type", types, "topic, fanout, direct or headers")
        .map(type -> ExchangeType.valueOf(type.toUpperCase(Locale.ROOT)));
  }

  public boolean matchesAny() {
    return word("match", List.of("all", "any"), "all or any").filter("any"::equals).isPresent();
  }

  private Optional<String> word(String attribute, List<String> words, String allowed) {
    Optional<String> word = get(attribute).map(it -> it.value().toLowerCase(Locale.ROOT));
    if (word.isPresent() && !words.contains(word.get())) {
      refuse(attribute, "must be " + allowed);
      return Optional.empty();
    }
    return word;
  }

  public int count(String attribute, int absent, int most) {
    String text = get(attribute).map(AttributeValue::value).orElse(String.valueOf(absent));
    int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > most) {
      refuse(attribute, "must be a whole number from 1 to " + most);
      return absent;
    }
    return count;
  }

  /** The attributes that start with {@code match-headers}. */
  public List<String> headerAttributes() {
    return settings.keySet().stream().filter(it -> it.startsWith(Direction.MATCH_HEADERS)).toList();
  }

  public Map<String, String> matchHeaders() {
    Map<String, String> headers = new TreeMap<>();
    for (String attribute : headerAttributes()) {
      String header = attribute.substring(Direction.MATCH_HEADERS.length());
      name(attribute).ifPresent(value -> headers.put(header, value));
    }
    return headers;
  }

  /** Reports an error if the attribute is set. */
  public void refuse(String attribute, String why) {
    withListItems(attribute).forEach(setting -> errors.add(setting + " " + why));
  }

  /** The attribute's own setting, and those with an index after its name. */
  private List<AttributeValue> withListItems(String attribute) {
    return settings.entrySet().stream()
        .filter(it -> it.getKey().equals(attribute) || Direction.isListItem(it.getKey(), attribute))
        .map(Map.Entry::getValue)
        .toList();
  }
}
