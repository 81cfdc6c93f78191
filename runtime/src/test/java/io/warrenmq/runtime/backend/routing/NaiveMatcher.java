package io.warrenmq.runtime.backend.routing;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The routing rules, said in the plainest way. */
public final class NaiveMatcher {
  private NaiveMatcher() {}

  public static boolean matches(
      ExchangeType type, Binding binding, String routingKey, Map<String, Object> headers) {
    Predicate<Map.Entry<String, String>> present =
        wanted ->
            headers.containsKey(wanted.getKey())
                && headers.get(wanted.getKey()).toString().equals(wanted.getValue());
    return switch (type) {
      case FANOUT -> true;
      case DIRECT -> binding.key().equals(routingKey);
      case TOPIC -> matches(words(binding.key()), words(routingKey));
      case HEADERS ->
          binding.matchAny()
              ? binding.headers().entrySet().stream().anyMatch(present)
              : binding.headers().entrySet().stream().allMatch(present);
    };
  }

  private static boolean matches(List<String> pattern, List<String> words) {
    if (pattern.isEmpty()) {
      return words.isEmpty();
    }
    if (pattern.get(0).equals("#")) {
      return matches(rest(pattern), words) || (!words.isEmpty() && matches(pattern, rest(words)));
    }
    return !words.isEmpty()
        && (pattern.get(0).equals("*") || pattern.get(0).equals(words.get(0)))
        && matches(rest(pattern), rest(words));
  }

  private static List<String> rest(List<String> words) {
    return words.subList(1, words.size());
  }

  private static List<String> words(String key) {
    return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
  }
}
