package io.warrenmq.runtime.codec;

import static java.time.format.DateTimeFormatter.ISO_ZONED_DATE_TIME;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.ser.std.StdScalarSerializer;
import com.fasterxml.jackson.datatype.jsr310.ser.ZonedDateTimeSerializer;
import java.io.IOException;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link ZonedDateTime} with its zone, unless the application has chosen a format.
 * Jackson's own {@code WRITE_DATES_WITH_ZONE_ID} would override a pattern that the reader expects.
 */
final class ZoneSuffixWriter extends StdScalarSerializer<Object> implements ContextualSerializer {
  private static final long serialVersionUID = 1L;

  ZoneSuffixWriter() {
    super(Object.class);
  }

  @Override
  public JsonSerializer<?> createContextual(
      SerializerProvider provider, @Nullable BeanProperty property) throws JsonMappingException {
    JsonFormat.Value format = findFormatOverrides(provider, property, ZonedDateTime.class);
    boolean chosen =
        provider.isEnabled(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            || !JsonFormat.Value.empty().equals(format);
    return chosen ? ZonedDateTimeSerializer.INSTANCE.createContextual(provider, property) : this;
  }

  @Override
  public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
      throws IOException {
    json.writeString(ISO_ZONED_DATE_TIME.format((ZonedDateTime) value));
  }

  /** The same for a map's key. */
  static final class Key extends JsonSerializer<Object> {
    @Override
    public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      json.writeFieldName(ISO_ZONED_DATE_TIME.format((ZonedDateTime) value));
    }
  }
}
