package io.warrenmq.runtime.config.check;

import io.smallrye.config.ConfigValue;
import io.smallrye.config.Expressions;
import io.smallrye.config.PropertyName;
import io.smallrye.config.SmallRyeConfig;
import io.warrenmq.runtime.config.ByteOrderMark;
import io.warrenmq.runtime.config.QueueKeys;
import io.warrenmq.runtime.config.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Refuses any {@code quarkus.warren} key that nothing reads. Quarkus itself would only warn. */
public final class UnknownKeys {
  private static final String PREFIX = "quarkus.warren.";
  private static final int MAX_EDITS = 4;

  /** Kubernetes sets these in every pod, for a service whose name starts with quarkus-warren. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          ".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_(TCP|UDP|SCTP)(_.+)?)=.*|.*_PORT=(tcp|udp|sctp)://.*");

  private final List<String> known;

  /** A {@code *} in a known key stands for a name or an index that the user chooses. */
  public UnknownKeys(List<String> known) {
    this.known = known;
  }

  public void check(SmallRyeConfig config, ConfigErrors errors) {
    Set<String> names = new TreeSet<>();
    config.getPropertyNames().forEach(names::add);
    for (String name : names) {
      ByteOrderMark.hiddenKey(name, PREFIX)
          .ifPresent(key -> errors.add(key, ByteOrderMark.explain(name, config)));
      if (name.startsWith(PREFIX) && known.stream().noneMatch(key -> matches(key, name))) {
        check(name, Expressions.withoutExpansion(() -> config.getConfigValue(name)), errors);
      }
    }
  }

  private void check(String name, ConfigValue value, ConfigErrors errors) {
    if (!QueueKeys.isFromEnvironment(value)) {
      errors.add(name, "is not a setting of Warren" + suggestion(name, Function.identity()));
      return;
    }
    String variable = QueueKeys.asVariable(name);
    if (!SERVICE_LINK.matcher(variable + "=" + value.getValue()).matches()
        && known.stream().noneMatch(key -> matchesVariable(key, variable))) {
      errors.add(variable, "is not a setting of Warren" + suggestion(name, QueueKeys::asVariable));
    }
  }

  private static boolean matches(String key, String name) {
    return PropertyName.equals(key, name) || key.equals(name + "[*]");
  }

  /** For build-time settings, SmallRye does not map a variable's underscores back to dashes. */
  private static boolean matchesVariable(String key, String variable) {
    return QueueKeys.asVariable(key.replace("[*]", "")).equals(variable);
  }

  private String suggestion(String written, Function<String, String> spelling) {
    String name = replaceSynonyms(written);
    List<String> candidates = known.stream().flatMap(key -> fill(key, name)).toList();
    return Spelling.nearest(name, candidates, MAX_EDITS)
        .or(() -> misplaced(name))
        .map(key -> "; did you mean " + spelling.apply(key) + "?")
        .orElse("; the manual's Reference page lists them all");
  }

  /** Maps other tools' names for the two most common settings to Warren's. */
  private static String replaceSynonyms(String name) {
    return name.replaceFirst(
            "(?i)\\.(max[-.]?)?(retry|retries|attempts|deliveries)$", ".max-attempts")
        .replaceFirst("(?i)\\.(data[-.]?)?(dir|directory|path)$", ".directory");
  }

  /** A setting with its section left out, such as {@code quarkus.warren.max-attempts}. */
  private Optional<String> misplaced(String name) {
    String ending = QueueKeys.asVariable(name.substring(PREFIX.length() - 1));
    return known.stream()
        .filter(key -> !key.contains("*") && QueueKeys.asVariable(key).endsWith(ending))
        .findFirst();
  }

  /** Candidates for a suggestion: the key with its wildcard filled from the name's own segments. */
  private static Stream<String> fill(String key, String name) {
    String plain = key.replace("[*]", "");
    List<String> around = List.of(plain.split("\\*", -1));
    if (around.size() != 2) {
      return Stream.of(plain);
    }
    List<String> segments = List.of(name.split("\\.", -1));
    int from = (int) around.get(0).chars().filter(c -> c == '.').count();
    return IntStream.range(from + 1, segments.size())
        .mapToObj(to -> plain.replace("*", String.join(".", segments.subList(from, to))));
  }
}
