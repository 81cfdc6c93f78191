package io.warrenmq.runtime.amqp091;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.LongString;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Header values as AMQP tables. A value that AMQP has no exact type for travels as text, which any
 * client can read, and the header {@value #TYPES} names its type at the same place in a table of
 * the same shape, so that Warren reads back what was sent.
 */
public final class Tables {
  public static final String TYPES = "x-warren-types";

  private static final Map<String, Function<String, Object>> PARSERS =
      Map.of(
          "Boolean", Boolean::valueOf,
          "Byte", Byte::valueOf,
          "Short", Short::valueOf,
          "Integer", Integer::valueOf,
          "Long", Long::valueOf,
          "Float", Float::valueOf,
          "Double", Double::valueOf,
          "BigDecimal", BigDecimal::new,
          "Instant", Instant::parse,
          "UUID", UUID::fromString);

  private Tables() {}

  /** A new table that the caller may add to. */
  public static Map<String, Object> write(Map<String, Object> headers) {
    return write(headers, false);
  }

  /** As {@link #write}, with numbers and booleans as text too, for bindings that compare text. */
  public static Map<String, Object> writeAsText(Map<String, Object> headers) {
    return write(headers, true);
  }

  private static Map<String, Object> write(Map<String, Object> headers, boolean asText) {
    Map<String, Object> table = new LinkedHashMap<>();
    Map<String, Object> types = new LinkedHashMap<>();
    headers.forEach((name, value) -> table.put(name, write(name, value, types, asText)));
    if (!types.isEmpty()) {
      table.put(TYPES, types);
    }
    return table;
  }

  private static Object write(
      String place, Object value, Map<String, Object> types, boolean asText) {
    if (value instanceof Map<?, ?> || value instanceof List<?>) {
      Map<String, Object> inner = new LinkedHashMap<>();
      Object written = mapItems(value, (name, item) -> write(name, item, inner, false));
      if (!inner.isEmpty()) {
        types.put(place, inner);
      }
      return written;
    }
    String type = value.getClass().getSimpleName();
    if (asText ? PARSERS.containsKey(type) : !hasExactType(value)) {
      types.put(place, type);
      return value.toString();
    }
    return value;
  }

  private static boolean hasExactType(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.scale() >= 0
          && decimal.scale() <= 255
          && decimal.unscaledValue().bitLength() < Integer.SIZE;
    }
    return !(value instanceof Instant || value instanceof UUID);
  }

  /**
   * A new map of plain Java values. A timestamp becomes an {@link Instant}, a string that is no
   * UTF-8 becomes bytes, and void values are left out.
   */
  public static Map<String, Object> read(@Nullable Map<String, Object> table) {
    Map<String, Object> headers = new LinkedHashMap<>();
    if (table != null) {
      Object types = table.get(TYPES);
      table.forEach(
          (name, value) -> {
            if (value != null && !name.equals(TYPES)) {
              headers.put(name, read(name, value, types));
            }
          });
    }
    return headers;
  }

  private static Object read(String place, Object value, @Nullable Object types) {
    Object type = types instanceof Map<?, ?> map ? map.get(place) : null;
    if (value instanceof Map<?, ?> || value instanceof List<?>) {
      return mapItems(value, (name, item) -> read(name, item, type));
    }
    if (value instanceof Date date) {
      return date.toInstant();
    }
    Object plain = value instanceof LongString string ? textOrBytes(string.getBytes()) : value;
    return type != null && plain instanceof String text ? parse(type.toString(), text) : plain;
  }

  private static Object parse(String type, String text) {
    try {
      return PARSERS.getOrDefault(type, same -> same).apply(text);
    } catch (IllegalArgumentException | DateTimeException notOfThatType) {
      return text;
    }
  }

  private static Object textOrBytes(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notText) {
      return bytes;
    }
  }

  /** Copies a map or a list. An item's place is its name or its index. */
  private static Object mapItems(Object container, BiFunction<String, Object, Object> mapper) {
    if (container instanceof List<?> list) {
      List<Object> copy = new ArrayList<>();
      for (Object item : list) {
        if (item != null) {
          copy.add(mapper.apply(Integer.toString(copy.size()), item));
        }
      }
      return copy;
    }
    Map<String, Object> copy = new LinkedHashMap<>();
    ((Map<?, ?>) container)
        .forEach(
            (name, item) -> {
              if (item != null) {
                copy.put(name.toString(), mapper.apply(name.toString(), item));
              }
            });
    return copy;
  }
}
