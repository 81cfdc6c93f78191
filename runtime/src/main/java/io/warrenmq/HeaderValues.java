package io.warrenmq;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Checks and copies header values, so that what is sent is what was set. */
final class HeaderValues {
  private static final int MAX_DEPTH = 8;
  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          Instant.class,
          UUID.class);

  private HeaderValues() {}

  static Object copy(String name, @Nullable Object value) {
    return copy(name, value, 0);
  }

  private static Object copy(String name, @Nullable Object value, int depth) {
    if (depth > MAX_DEPTH) {
      throw refusal(name, "is nested more than " + MAX_DEPTH + " deep");
    }
    if (value == null) {
      throw refusal(name, "holds null");
    }
    if (SCALARS.contains(value.getClass())) {
      return value;
    }
    if (value instanceof byte[] bytes) {
      return bytes.clone();
    }
    if (value instanceof List<?> list) {
      return list.stream().map(item -> copy(name, item, depth + 1)).toList();
    }
    if (value instanceof Map<?, ?> map) {
      return copyMap(name, map, depth);
    }
    throw refusal(name, "holds a " + value.getClass().getName());
  }

  private static Map<String, Object> copyMap(String name, Map<?, ?> map, int depth) {
    Map<String, Object> copy = new LinkedHashMap<>();
    map.forEach(
        (key, item) -> {
          if (!(key instanceof String text)) {
            throw refusal(name, "holds a map with a key that is no String");
          }
          copy.put(Limits.checkName("map key in a header", text), copy(name, item, depth + 1));
        });
    return Collections.unmodifiableMap(copy);
  }

  private static InvalidValueException refusal(String name, String fault) {
    return new InvalidValueException(
        "The header "
            + Limits.quote(name)
            + " "
            + fault
            + "; a header is a String, Boolean, Byte, Short, Integer, Long, Float, Double,"
            + " BigDecimal, Instant, UUID or byte[], or a List or a Map by String of these");
  }
}
