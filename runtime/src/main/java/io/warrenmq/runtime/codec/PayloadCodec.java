package io.warrenmq.runtime.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.ser.DefaultSerializerProvider;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.smallrye.reactive.messaging.GenericPayload;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.warrenmq.InvalidValueException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Envelope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads into bodies and back. Bytes and text are stored as they are, and all else as JSON.
 * Only the handler's declared type picks the class, so a message can never choose one.
 */
public final class PayloadCodec {
  private static final String BYTES = "application/octet-stream";
  private static final String TEXT = "text/plain";
  private static final String JSON = "application/json";

  private static final Map<Class<?>, Decoder> BUILT_IN_DECODERS =
      Map.of(
          byte[].class, Envelope::body,
          String.class, PayloadCodec::text,
          Buffer.class, envelope -> Buffer.buffer(envelope.body()),
          io.vertx.mutiny.core.buffer.Buffer.class,
              envelope -> io.vertx.mutiny.core.buffer.Buffer.buffer(envelope.body()),
          JsonObject.class, envelope -> new JsonObject(Buffer.buffer(envelope.body())),
          JsonArray.class, envelope -> new JsonArray(Buffer.buffer(envelope.body())));

  private final ObjectMapper mapper;
  private final PayloadSerializers serializers;

  public PayloadCodec(ObjectMapper mapper) {
    this.mapper = mapper;
    serializers =
        new PayloadSerializers((DefaultSerializerProvider) mapper.getSerializerProvider());
  }

  /** Reads bodies as one type. */
  public interface Decoder {
    /** Throws if the body is not of that type. */
    Object decode(Envelope envelope) throws IOException;
  }

  /**
   * Makes the message for a payload.
   *
   * @param routingKey used unless the metadata has one
   * @throws WarrenException if the payload is null or cannot be written
   */
  public Envelope encode(@Nullable Object payload, String routingKey, OutgoingMetadata given) {
    OutgoingMetadata metadata = DelayHeader.X_DELAY.applyTo(given);
    if (payload == null) {
      throw new InvalidValueException("The payload is null; a message needs one");
    }
    if (payload instanceof byte[] bytes) {
      return Envelope.of(bytes, BYTES, routingKey, metadata);
    }
    if (payload instanceof String text) {
      return Envelope.of(text.getBytes(UTF_8), TEXT, routingKey, metadata);
    }
    if (payload instanceof Buffer buffer) {
      return Envelope.of(buffer.getBytes(), BYTES, routingKey, metadata);
    }
    if (payload instanceof io.vertx.mutiny.core.buffer.Buffer buffer) {
      return encode(buffer.getDelegate(), routingKey, metadata);
    }
    if (payload instanceof Message<?> || payload instanceof GenericPayload<?>) {
      throw new InvalidValueException(
          "A whole message was given as a payload, so its metadata would be ignored. Use the"
              + " emitter's sendMessage, or Warren's send(payload, metadata)");
    }
    return Envelope.of(json(payload), JSON, routingKey, metadata);
  }

  private byte[] json(Object payload) {
    try {
      return payload instanceof JsonObject || payload instanceof JsonArray
          ? payload.toString().getBytes(UTF_8)
          : write(payload);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new WarrenException(
          "A %s cannot be written as JSON: %s".formatted(payload.getClass().getName(), e), e);
    }
  }

  /** Reads the mapper's settings on each call, since an application may change them at start-up. */
  private byte[] write(Object payload) throws IOException {
    SerializationConfig config = mapper.getSerializationConfig();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = mapper.createGenerator(bytes)) {
      serializers
          .createInstance(config, mapper.getSerializerFactory())
          .serializeValue(json, payload);
    }
    return bytes.toByteArray();
  }

  /** The fields, as {@code Class.field}, whose values a handler of this type would not get. */
  public Set<String> lostProperties(Type type) {
    return LostProperties.in(type, mapper);
  }

  /** Whether the class is abstract and the application's mapper knows no concrete class for it. */
  public boolean lacksConcreteType(Class<?> type) {
    if (BUILT_IN_DECODERS.containsKey(type)) {
      return false;
    }
    try {
      return ((DefaultDeserializationContext) mapper.getDeserializationContext())
              .createDummyInstance(mapper.getDeserializationConfig())
              .findRootValueDeserializer(mapper.constructType(type))
          instanceof AbstractDeserializer;
    } catch (JsonMappingException e) {
      return true;
    }
  }

  /** For {@code Object}, the content type picks between JSON's maps and lists, text and bytes. */
  public Decoder decoder(Type type) {
    Class<?> rawClass = TypeFactory.rawClass(type);
    Decoder builtIn = BUILT_IN_DECODERS.get(rawClass);
    if (builtIn != null) {
      return builtIn;
    }
    Decoder json = jsonDecoder(type);
    if (!rawClass.equals(Object.class)) {
      return json;
    }
    return envelope -> {
      String contentType = String.valueOf(envelope.contentType()).toLowerCase(Locale.ROOT);
      if (contentType.contains("json")) {
        return json.decode(envelope);
      }
      return contentType.startsWith("text/") ? text(envelope) : envelope.body();
    };
  }

  private Decoder jsonDecoder(Type type) {
    ObjectReader reader =
        mapper
            .readerFor(mapper.constructType(type))
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .without(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .withHandler(new ZoneSuffixReader());
    return envelope -> {
      Object payload;
      try {
        payload = reader.readValue(envelope.body());
      } catch (JsonProcessingException unreadable) {
        // The location would add a second line, mostly about one of Jackson's own settings.
        unreadable.clearLocation();
        throw unreadable;
      }
      if (payload == null) {
        throw new IOException("The body is JSON's null, which no handler can take");
      }
      return payload;
    };
  }

  /** Refuses invalid UTF-8, which would otherwise reach the handler altered. */
  private static String text(Envelope envelope) throws IOException {
    String text = new String(envelope.body(), UTF_8);
    // The strict decoder takes three times the memory, so it runs only if a byte may have been bad.
    return text.indexOf('\ufffd') < 0
        ? text
        : UTF_8.newDecoder().decode(ByteBuffer.wrap(envelope.body())).toString();
  }
}
