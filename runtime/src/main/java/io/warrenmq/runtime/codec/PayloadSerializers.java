package io.warrenmq.runtime.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.cfg.CacheProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.DefaultSerializerProvider;
import com.fasterxml.jackson.databind.ser.SerializerFactory;
import com.fasterxml.jackson.databind.ser.impl.TypeWrappedSerializer;
import com.fasterxml.jackson.datatype.jsr310.ser.ZonedDateTimeSerializer;
import com.fasterxml.jackson.datatype.jsr310.ser.key.ZonedDateTimeKeySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes what Jackson leaves out and a handler needs to get an equal value: a date's zone, and a
 * polymorphic value's type name where the declared type is erased, as in a bare map or a generic
 * wrapper.
 */
final class PayloadSerializers extends DefaultSerializerProvider {
  private static final long serialVersionUID = 1L;

  /** Copies the provider's settings but not its cache, so the application's is unaffected. */
  PayloadSerializers(DefaultSerializerProvider applications) {
    super(applications);
  }

  private PayloadSerializers(
      PayloadSerializers source, SerializationConfig config, SerializerFactory factory) {
    super(source, config, factory);
  }

  private PayloadSerializers(PayloadSerializers source, CacheProvider caches) {
    super(source, caches);
  }

  @Override
  public DefaultSerializerProvider createInstance(
      SerializationConfig config, SerializerFactory factory) {
    return new PayloadSerializers(this, config, factory);
  }

  @Override
  public DefaultSerializerProvider withCaches(CacheProvider caches) {
    return new PayloadSerializers(this, caches);
  }

  @Override
  protected JsonSerializer<Object> _createUntypedSerializer(JavaType type)
      throws JsonMappingException {
    JsonSerializer<Object> found = super._createUntypedSerializer(type);
    return (Object) found == ZonedDateTimeSerializer.INSTANCE ? new ZoneSuffixWriter() : found;
  }

  @Override
  public JsonSerializer<Object> findKeySerializer(JavaType type, @Nullable BeanProperty property)
      throws JsonMappingException {
    JsonSerializer<Object> found = super.findKeySerializer(type, property);
    return (Object) found instanceof ZonedDateTimeKeySerializer
        ? new ZoneSuffixWriter.Key()
        : found;
  }

  @Override
  public JsonSerializer<Object> findContentValueSerializer(
      Class<?> type, @Nullable BeanProperty property) throws JsonMappingException {
    return named(super.findContentValueSerializer(type, property), constructType(type), property);
  }

  @Override
  public JsonSerializer<Object> findContentValueSerializer(
      JavaType type, @Nullable BeanProperty property) throws JsonMappingException {
    return named(super.findContentValueSerializer(type, property), type, property);
  }

  @Override
  public JsonSerializer<Object> findPrimaryPropertySerializer(
      Class<?> type, @Nullable BeanProperty property) throws JsonMappingException {
    return named(
        super.findPrimaryPropertySerializer(type, property), constructType(type), property);
  }

  @Override
  public JsonSerializer<Object> findPrimaryPropertySerializer(
      JavaType type, @Nullable BeanProperty property) throws JsonMappingException {
    return named(super.findPrimaryPropertySerializer(type, property), type, property);
  }

  /** Adds the type name where the declared type is erased, unless the caller writes its own. */
  private JsonSerializer<Object> named(
      JsonSerializer<Object> plain, JavaType type, @Nullable BeanProperty property)
      throws JsonMappingException {
    boolean erased =
        property == null
            || (isErased(property.getType()) && property.getAnnotation(JsonTypeInfo.class) == null);
    TypeSerializer name = erased ? findTypeSerializer(type) : null;
    return name == null ? plain : new TypeWrappedSerializer(name.forProperty(property), plain);
  }

  private static boolean isErased(@Nullable JavaType declared) {
    return declared != null && (declared.isJavaLangObject() || isErased(declared.getContentType()));
  }
}
