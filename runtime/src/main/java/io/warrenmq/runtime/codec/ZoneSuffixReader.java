package io.warrenmq.runtime.codec;

import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.Date;
import java.util.Map;
import java.util.function.Function;

/**
 * Reads a {@link ZonedDateTime}, which is stored with a suffix such as {@code [Europe/Berlin]}, for
 * a handler that declares a type without a zone.
 */
final class ZoneSuffixReader extends DeserializationProblemHandler {
  private static final Map<Class<?>, Function<ZonedDateTime, Object>> CONVERSIONS =
      Map.of(
          Instant.class, ZonedDateTime::toInstant,
          OffsetDateTime.class, ZonedDateTime::toOffsetDateTime,
          Date.class, zoned -> Date.from(zoned.toInstant()));

  @Override
  public Object handleWeirdStringValue(
      DeserializationContext context, Class<?> target, String text, String failure) {
    Function<ZonedDateTime, Object> conversion = CONVERSIONS.get(target);
    try {
      return conversion != null && text.endsWith("]")
          ? conversion.apply(ZonedDateTime.parse(text))
          : NOT_HANDLED;
    } catch (DateTimeParseException e) {
      return NOT_HANDLED;
    }
  }
}
