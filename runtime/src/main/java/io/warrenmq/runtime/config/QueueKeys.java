package io.warrenmq.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.Expressions;
import io.smallrye.config.common.utils.StringUtil;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a queue's name be written in any way that a source allows. A config mapping needs a dotted
 * name in quotes, and cannot tell where the name ends in an environment variable. The settings are
 * known, so the name is whatever comes before one.
 *
 * <p>A variable has lost the name's case and punctuation. It reaches {@link WarrenConfig#queues} as
 * {@code $ORDER_TIMEOUTS}, which stands for every queue that would be spelt so.
 */
public final class QueueKeys implements ConfigSourceInterceptor {
  public static final String DEFAULTS = "quarkus.warren.defaults.";

  /** The keys of {@link QueueConfig}. */
  static final List<String> SETTINGS =
      List.of(
          "max-attempts",
          "backoff.initial",
          "backoff.multiplier",
          "backoff.max",
          "backoff.jitter",
          "visibility-timeout",
          "dead-letter.queue",
          "dead-letter.exchange",
          "dead-letter.routing-key",
          "ttl",
          "max-length",
          "rate-limit");

  private static final long serialVersionUID = 1L;
  private static final String PREFIX = "quarkus.warren.queues.";
  private static final String VARIABLE = "$";
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

  /** The queue's name if there is one, and the setting, which YAML quotes if it has a dot. */
  private static final Pattern KEY =
      Pattern.compile(
          "quarkus\\.warren\\.(?:defaults|queues\\.(.+))\\.\"?("
              + String.join("|", SETTINGS)
              + ")\"?");

  private static final Pattern VARIABLE_KEY =
      Pattern.compile(
          "(?:_[A-Z0-9]+_)?QUARKUS_WARREN_QUEUES_(.+)_("
              + SETTINGS.stream().map(QueueKeys::asVariable).collect(Collectors.joining("|"))
              + ")");

  /** The entries of {@link WarrenConfig#queues} that apply to this queue, by precedence. */
  public static List<String> entriesFor(String queue) {
    String spelt = asVariable(queue);
    String ascii = asVariable(StringUtil.replaceNonAlphanumericByUnderscores(queue));
    Stream<String> variables = Stream.of(spelt, ascii, "_" + spelt + "_", "_" + ascii + "_");
    return Stream.concat(Stream.of(queue), variables.map(name -> VARIABLE + name))
        .distinct()
        .toList();
  }

  /** The key that a user would write for one setting of an entry, or for all with {@code *}. */
  public static String keyOf(String entry, String setting) {
    if (isVariable(entry)) {
      return asVariable(PREFIX + nameOf(entry))
          + "_"
          + (setting.equals("*") ? "*" : asVariable(setting));
    }
    return entry.contains(".") ? quoted(entry, setting) : PREFIX + entry + "." + setting;
  }

  public static boolean isVariable(String entry) {
    return entry.startsWith(VARIABLE);
  }

  /** The queue's name, as far as the entry tells it. */
  public static String nameOf(String entry) {
    return isVariable(entry) ? entry.substring(VARIABLE.length()) : entry;
  }

  /** The name as an environment variable spells it. */
  public static String asVariable(String name) {
    return PUNCTUATION.matcher(name).replaceAll("_").toUpperCase(Locale.ROOT);
  }

  public static boolean isFromEnvironment(ConfigValue value) {
    return value.getSourceName() != null && value.getSourceName().startsWith(EnvConfigSource.NAME);
  }

  @Override
  public Iterator<String> iterateNames(ConfigSourceInterceptorContext context) {
    Set<String> names = new LinkedHashSet<>();
    context.iterateNames().forEachRemaining(name -> addAsMapped(name, context, names));
    return names.iterator();
  }

  private static void addAsMapped(
      String name, ConfigSourceInterceptorContext context, Set<String> names) {
    boolean ours = name.startsWith(PREFIX) || name.contains("QUARKUS_WARREN_QUEUES_");
    Matcher variable = VARIABLE_KEY.matcher(ours ? asVariable(name) : "");
    if (variable.matches()) {
      ConfigValue value = Expressions.withoutExpansion(() -> context.proceed(name));
      if (value == null) {
        return; // A dotted name that SmallRye derived from a variable; it has no value.
      }
      if (isFromEnvironment(value)) {
        SETTINGS.stream()
            .filter(setting -> asVariable(setting).equals(variable.group(2)))
            .forEach(setting -> names.add(quoted(VARIABLE + variable.group(1), setting)));
        return;
      }
    }
    Matcher key = KEY.matcher(name);
    if (!key.matches()) {
      names.add(name);
    } else if (key.group(1) == null) {
      names.add(DEFAULTS + key.group(2));
    } else {
      names.add(quoted(StringUtil.unquoted(key.group(1)), key.group(2)));
    }
  }

  @Override
  public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
    Matcher key = name.startsWith(PREFIX) || name.startsWith(DEFAULTS) ? KEY.matcher(name) : null;
    if (key == null || !key.matches()) {
      return context.proceed(name);
    }
    String setting = key.group(2);
    List<String> sections = List.of(DEFAULTS);
    Stream<ConfigValue> variable = Stream.empty();
    if (key.group(1) != null) {
      String entry = StringUtil.unquoted(key.group(1));
      sections = List.of(quoted(entry, ""), PREFIX + entry + ".");
      variable =
          Stream.ofNullable(context.proceed(PREFIX + asVariable(nameOf(entry)) + "." + setting))
              .filter(QueueKeys::isFromEnvironment);
    }
    Stream<ConfigValue> written =
        sections.stream()
            .flatMap(section -> Stream.of(section + setting, section + '"' + setting + '"'))
            .flatMap(spelling -> Stream.ofNullable(context.proceed(spelling)));
    return Stream.concat(written, variable)
        .max(
            ConfigValue.CONFIG_SOURCE_COMPARATOR.thenComparing(value -> value.getProfile() != null))
        .map(value -> value.withName(name))
        .orElse(null);
  }

  private static String quoted(String entry, String setting) {
    return PREFIX + '"' + entry + "\"." + setting;
  }
}
