package io.warrenmq.runtime.codec;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a mapper would drop between a send and its handler, because it derives one
 * name from a getter and another from the constructor. Without Jackson's Kotlin module, {@code val
 * isPaid} is written as {@code paid} and read as {@code isPaid}.
 */
final class LostProperties {
  private final ObjectMapper mapper;
  private final Set<Class<?>> visited = new HashSet<>();
  private final Set<String> lost = new TreeSet<>();

  private LostProperties(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  /** Each as {@code Class.field}, in the type and in every type that it contains. */
  static Set<String> in(Type payload, ObjectMapper mapper) {
    LostProperties search = new LostProperties(mapper);
    search.visit(mapper.constructType(payload));
    return search.lost;
  }

  private void visit(JavaType type) {
    if (type.isArrayType()) {
      visit(type.getContentType());
      return;
    }
    type.getBindings().getTypeParameters().forEach(this::visit);
    Class<?> raw = type.getRawClass();
    if (raw.isPrimitive() || raw.getName().startsWith("java.") || !visited.add(raw)) {
      return;
    }
    var config = mapper.getSerializationConfig();
    mapper
        .getSubtypeResolver()
        .collectAndResolveSubtypesByClass(
            config, config.introspectClassAnnotations(type).getClassInfo())
        .forEach(subtype -> visit(mapper.constructType(subtype.getType())));
    BeanDeserializerBase reader = beanReader(type);
    if (reader != null) {
      checkFields(config.introspect(type), reader);
      reader.properties().forEachRemaining(property -> visit(property.getType()));
    }
  }

  /** Null for a type that the application's own code reads, or that cannot be read at all. */
  private @Nullable BeanDeserializerBase beanReader(JavaType type) {
    try {
      return ((DefaultDeserializationContext) mapper.getDeserializationContext())
                  .createDummyInstance(mapper.getDeserializationConfig())
                  .findNonContextualValueDeserializer(type)
              instanceof BeanDeserializerBase bean
          ? bean
          : null;
    } catch (JsonMappingException e) {
      return null;
    }
  }

  private void checkFields(BeanDescription written, BeanDeserializerBase reader) {
    if (written.findJsonValueAccessor() != null) {
      return;
    }
    for (AnnotatedField field : written.getClassInfo().fields()) {
      AnnotatedMethod getter = renamingGetter(written.getClassInfo(), field.getName());
      if (getter != null
          && isSetByConstructor(field)
          && !isIgnored(field, getter, written)
          && !isReadBack(field, getter, written.findProperties(), reader)) {
        lost.add(written.getBeanClass().getName() + "." + field.getName());
      }
    }
  }

  /** The getter of a field such as {@code isPaid} or {@code eTag}, whose name Jackson alters. */
  private static @Nullable AnnotatedMethod renamingGetter(AnnotatedClass owner, String field) {
    Class<?>[] none = {};
    if (field.matches("is\\p{Lu}.*")) {
      return owner.findMethod(field, none);
    }
    String capitalized = field.substring(0, 1).toUpperCase(Locale.ROOT) + field.substring(1);
    return field.matches(".?\\p{Lu}.*") ? owner.findMethod("get" + capitalized, none) : null;
  }

  /**
   * A field that no constructor parameter sets is derived, so it cannot be lost. Without parameter
   * names, match by type. Kotlin's synthetic constructor for default values never has names.
   */
  private static boolean isSetByConstructor(AnnotatedField field) {
    return Stream.of(field.getDeclaringClass().getDeclaredConstructors())
        .filter(constructor -> !constructor.isSynthetic())
        .flatMap(constructor -> Stream.of(constructor.getParameters()))
        .anyMatch(
            parameter ->
                parameter.isNamePresent()
                    ? parameter.getName().equals(field.getName())
                    : parameter.getType().equals(field.getRawType()));
  }

  private boolean isIgnored(AnnotatedField field, AnnotatedMethod getter, BeanDescription written) {
    var annotations = mapper.getSerializationConfig().getAnnotationIntrospector();
    return field.isTransient()
        || !getter.isPublic()
        || annotations.hasIgnoreMarker(field)
        || annotations.hasIgnoreMarker(getter)
        || annotations
            .findPropertyIgnoralByName(mapper.getSerializationConfig(), written.getClassInfo())
            .getIgnored()
            .stream()
            .anyMatch(name -> getter.getName().matches("(?i)(is|get)?" + Pattern.quote(name)));
  }

  private static boolean isReadBack(
      AnnotatedField field,
      AnnotatedMethod getter,
      List<BeanPropertyDefinition> written,
      BeanDeserializerBase reader) {
    return written.stream()
        .filter(it -> getter.equals(it.getGetter()) || field.equals(it.getField()))
        .anyMatch(it -> reader.hasProperty(it.getName()));
  }
}
