package io.warrenmq.runtime.backend.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BindingMatcherTest {
  private final RandomGenerator random = new SplittableRandom(1);

  private String words(String... choices) {
    return Stream.generate(() -> choices[random.nextInt(choices.length)])
        .limit(random.nextInt(5))
        .collect(Collectors.joining("."));
  }

  private Map<String, Object> headers() {
    Map<String, Object> headers = new TreeMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      headers.put(
          "h" + random.nextInt(3), List.<Object>of(1, "1", 2L, true).get(random.nextInt(4)));
    }
    return headers;
  }

  @ParameterizedTest
  @EnumSource
  void itAgreesWithANaiveMatcherAsBindingsComeAndGo(ExchangeType type) {
    BindingMatcher router = BindingMatcher.of(type);
    List<Binding> bindings = new ArrayList<>();
    for (int step = 0; step < 3000; step++) {
      if (random.nextInt(60) < bindings.size()) {
        router.remove(bindings.remove(random.nextInt(bindings.size())));
      } else {
        Map<String, String> wanted = new TreeMap<>();
        headers().forEach((name, value) -> wanted.put(name, value.toString()));
        bindings.add(
            new Binding(
                "x", "q" + step, words("a", "b", "*", "#", ""), wanted, random.nextBoolean()));
        router.add(bindings.get(bindings.size() - 1));
      }
      String key = words("a", "b", "c", "*", "#", "");
      Map<String, Object> headers = headers();
      Set<Binding> matched = new HashSet<>();
      router.match(key, headers, matched::add);
      assertThat(matched)
          .as("%s %s", key, headers)
          .isEqualTo(
              bindings.stream()
                  .filter(binding -> NaiveMatcher.matches(type, binding, key, headers))
                  .collect(Collectors.toSet()));
    }
  }

  @Test
  @Timeout(60)
  void aPatternOfManyWildcardsCausesNoBacktracking() {
    BindingMatcher router = BindingMatcher.of(ExchangeType.TOPIC);
    router.add(Binding.of("x", "q", "#.a.".repeat(60) + "b"));
    List<Binding> matched = new ArrayList<>();
    router.match("a.".repeat(120) + "c", Map.of(), matched::add);
    assertThat(matched).isEmpty();
    router.match("a.".repeat(120) + "b", Map.of(), matched::add);
    assertThat(matched).hasSize(1);
  }
}
