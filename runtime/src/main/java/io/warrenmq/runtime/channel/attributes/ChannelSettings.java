package io.warrenmq.runtime.channel.attributes;

import io.warrenmq.runtime.config.ByteOrderMark;
import io.warrenmq.runtime.config.Spelling;
import io.warrenmq.runtime.config.StrippedValues;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;

/**
 * All that is set under {@code mp.messaging}, by channel. The build reads it, and so does start-up.
 */
public final class ChannelSettings {
  public static final String WARREN = "warren";
  public static final String IN_MEMORY_CONNECTOR = "smallrye-in-memory";

  private static final String CONNECTOR_PREFIX = "mp.messaging.connector." + WARREN + ".";

  private record End(Direction direction, String channel) {}

  private final Map<End, Map<String, AttributeValue>> attributes = new HashMap<>();
  private final Map<End, List<String>> keys = new HashMap<>();
  private final Map<String, AttributeValue> connectorWide = new TreeMap<>();
  private final List<AttributeValue> ofUnknownChannels = new ArrayList<>();
  private final List<String> misspelt = new ArrayList<>();
  private final List<String> hidden = new ArrayList<>();

  public ChannelSettings(Config config, Collection<String> channels) {
    ChannelKeys splitter = new ChannelKeys(channels);
    // The configuration also lists each environment variable and each quarkus.messaging alias
    // under such a name.
    for (String key : config.getPropertyNames()) {
      if (key.startsWith("mp.messaging.")) {
        read(key, config.getConfigValue(key), splitter);
      }
      Stream.of("mp.messaging.", "quarkus.messaging.")
          .flatMap(prefix -> ByteOrderMark.hiddenKey(key, prefix).stream())
          .forEach(meant -> hidden.add(meant + " " + ByteOrderMark.explain(key, config)));
    }
  }

  private void read(String key, ConfigValue found, ChannelKeys splitter) {
    boolean fromEnvironment = String.valueOf(found.getSourceName()).contains("EnvConfigSource");
    String value = found.getValue() == null ? "" : StrippedValues.strip(found.getValue());
    boolean unresolved =
        found instanceof io.smallrye.config.ConfigValue known && known.hasProblems();
    AttributeValue setting = new AttributeValue(key, value, found.getSourceOrdinal(), unresolved);
    String word = key.split("\\.", -1)[2];
    Spelling.meant(word, List.of("incoming", "outgoing"))
        .filter(meant -> !meant.equals(word))
        .ifPresent(meant -> misspelt.add(key + " is no setting; did you mean " + meant + "?"));
    if (key.startsWith(CONNECTOR_PREFIX)) {
      String rest = key.substring(CONNECTOR_PREFIX.length());
      connectorWide.merge(
          fromEnvironment ? ChannelKeys.attributeOf(rest) : rest,
          setting,
          AttributeValue::stronger);
    }
    for (Direction direction : Direction.values()) {
      if (key.startsWith(direction.prefix())) {
        splitter
            .split(direction, key.substring(direction.prefix().length()), fromEnvironment)
            .ifPresentOrElse(
                match -> add(direction, match, setting), () -> ofUnknownChannels.add(setting));
      }
    }
  }

  private void add(Direction direction, ChannelKeys.Match match, AttributeValue setting) {
    End end = new End(direction, match.channel());
    keys.computeIfAbsent(end, absent -> new ArrayList<>()).add(setting.key());
    attributes
        .computeIfAbsent(end, absent -> new TreeMap<>())
        .merge(match.attribute(), setting, AttributeValue::stronger);
  }

  /** Whether this side is given to a connector other than Warren. */
  public boolean isForeign(Direction direction, String channel) {
    return connector(direction, channel).filter(setting -> !isWarren(setting)).isPresent();
  }

  public boolean usesInMemoryConnector(Direction direction, String channel) {
    return connector(direction, channel)
        .filter(setting -> List.of(IN_MEMORY_CONNECTOR, "in-memory").contains(setting.value()))
        .isPresent();
  }

  /**
   * Whether the user names Warren on either side. The default that Quarkus makes does not count.
   */
  public boolean optsIn(String channel) {
    return List.of(Direction.values()).stream()
        .flatMap(direction -> connector(direction, channel).stream())
        .anyMatch(setting -> isWarren(setting) && !setting.isDefault());
  }

  /** Whether an incoming attribute is {@code true}. */
  public boolean isOn(String channel, String attribute) {
    return new AttributeReader(this, Direction.INCOMING, channel, ConfigErrors.ofChannels())
        .flag(attribute, false);
  }

  /** Quarkus and SmallRye would say only that the connector is unknown. */
  public void checkConnectorNames(String channel, ConfigErrors errors) {
    for (Direction direction : Direction.values()) {
      AttributeValue setting = connector(direction, channel).orElse(null);
      if (setting != null && !isWarren(setting) && meansWarren(setting.value())) {
        errors.add(
            "%s=%s names no connector; Warren's is called %s"
                .formatted(setting.key(), setting.value(), WARREN));
      }
    }
  }

  /** Users may copy a prefix such as {@code smallrye-}, which the other connectors' names have. */
  private static boolean meansWarren(String name) {
    String bare = name.replaceFirst("(?i)^(smallrye|quarkus)[-_.]", "");
    return Spelling.meant(bare, List.of(WARREN, "warrenmq")).isPresent();
  }

  public static boolean isWarren(AttributeValue connector) {
    return connector.value().equalsIgnoreCase(WARREN);
  }

  private Optional<AttributeValue> connector(Direction direction, String channel) {
    return Optional.ofNullable(of(direction, channel).get("connector"))
        .filter(setting -> !setting.value().isEmpty());
  }

  public Map<String, AttributeValue> of(Direction direction, String channel) {
    return attributes.getOrDefault(new End(direction, channel), Map.of());
  }

  /** Every name under which this side's attributes are listed. */
  public List<String> keys(Direction direction, String channel) {
    return keys.getOrDefault(new End(direction, channel), List.of());
  }

  public Map<String, AttributeValue> connectorWide() {
    return connectorWide;
  }

  /** An error for each key that a byte-order mark hides. */
  public List<String> hidden() {
    return hidden;
  }

  /** An error for each key with a typo in {@code incoming} or {@code outgoing}. */
  public List<String> misspelt() {
    return misspelt;
  }

  /** Settings for channels that the application does not have. */
  public List<AttributeValue> ofUnknownChannels() {
    return ofUnknownChannels;
  }
}
