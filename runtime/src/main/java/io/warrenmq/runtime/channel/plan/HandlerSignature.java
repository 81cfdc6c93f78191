package io.warrenmq.runtime.channel.plan;

import com.fasterxml.jackson.databind.type.TypeFactory;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.keyed.KeyedMulti;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.streams.operators.ProcessorBuilder;
import org.eclipse.microprofile.reactive.streams.operators.PublisherBuilder;
import org.reactivestreams.Publisher;

/** What an {@code @Incoming} method declares, with the generics that SmallRye erases. */
public record HandlerSignature(Method method) {
  /** The suffix of the name of the method's own queue under {@code @Broadcast}. */
  public String label() {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  public String name() {
    return method.getDeclaringClass().getName() + "#" + method.getName();
  }

  public Type payloadType() {
    return payloadOf(itemType());
  }

  public boolean takesGenericPayload() {
    return is(GenericPayload.class, itemType());
  }

  /** A message or a payload, taken alone or in a stream. */
  private Type itemType() {
    if (method.getParameterCount() == 0) {
      return argument(method.getGenericReturnType(), 0);
    }
    Type first = method.getGenericParameterTypes()[0];
    return isStream(first) ? argument(first, is(KeyedMulti.class, first) ? 1 : 0) : first;
  }

  /** Whether Quarkus runs such a method on a worker, when it knows its connector at build time. */
  public boolean looksBlocking() {
    Type returned = method.getReturnType();
    return !is(Uni.class, returned)
        && !is(CompletionStage.class, returned)
        && !isStream(returned)
        && !method.isAnnotationPresent(NonBlocking.class);
  }

  /** Whether each call has a transaction of its own, with no fallback that handles a rollback. */
  public boolean isTransactional() {
    String transactional = annotation("jakarta.transaction.Transactional");
    return transactional.contains("REQUIRE")
        && annotation("org.eclipse.microprofile.faulttolerance.Fallback").isEmpty();
  }

  /** The annotation as text, or empty. By name, since its library is optional. */
  private String annotation(String type) {
    return Stream.of(method.getAnnotations(), method.getDeclaringClass().getAnnotations())
        .flatMap(Stream::of)
        .filter(it -> it.annotationType().getName().equals(type))
        .map(Object::toString)
        .findFirst()
        .orElse("");
  }

  /** Refuses a processor of payloads that SmallRye would ack before the work is done. */
  public void checkAck(ConfigErrors errors) {
    Type returned = method.getReturnType();
    boolean takesStream = method.getParameterCount() > 0 && isStream(method.getParameterTypes()[0]);
    boolean processesStreams =
        takesStream || isStream(returned) || is(ProcessorBuilder.class, returned);
    if (!processesStreams
        || is(Message.class, itemType())
        || method.isAnnotationPresent(Acknowledgment.class)) {
      return;
    }
    String fix =
        method.getParameterCount() > 0 && !takesStream
            ? "Add @Acknowledgment(POST_PROCESSING)"
            : "Take and return Message<T> with the ack passed on (message.withPayload)";
    errors.add(
        ("%s would ack each message before the work is done, so a failure would lose it. %s, or"
                + " accept that with @Acknowledgment(PRE_PROCESSING)")
            .formatted(name(), fix));
  }

  public static void refuseAbstract(String owner, Class<?> type, ConfigErrors errors) {
    errors.add(
        ("%s takes the abstract type %s, and a message does not say which class to make. Take a"
                + " concrete class, annotate the type with @JsonTypeInfo and @JsonSubTypes or with"
                + " @JsonDeserialize, or add a MessageConverter")
            .formatted(owner, type.getName()));
  }

  /** The abstract classes that reading this type has to make. */
  public static Stream<Class<?>> abstractClassesIn(Type type) {
    Class<?> raw = TypeFactory.rawClass(type);
    if (type instanceof GenericArrayType array) {
      return abstractClassesIn(array.getGenericComponentType());
    }
    if (raw.isArray()) {
      return abstractClassesIn(raw.getComponentType());
    }
    if (raw.getName().startsWith("java.util.") && type instanceof ParameterizedType container) {
      return abstractClassesIn(argument(type, container.getActualTypeArguments().length - 1));
    }
    boolean isAbstract =
        Modifier.isAbstract(raw.getModifiers()) && !raw.isPrimitive() && !raw.isEnum();
    return isAbstract ? Stream.of(raw) : Stream.empty();
  }

  /** The payload type of a stream's or a method's item. */
  public static Type payloadOf(Type item) {
    return is(Message.class, item) || is(GenericPayload.class, item) ? argument(item, 0) : item;
  }

  public static Type argument(Type type, int index) {
    if (!(type instanceof ParameterizedType generic)) {
      return Object.class;
    }
    Type argument = generic.getActualTypeArguments()[index];
    return argument instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : argument;
  }

  public static boolean is(Class<?> expected, Type type) {
    return expected.isAssignableFrom(TypeFactory.rawClass(type));
  }

  private static boolean isStream(Type type) {
    return is(Flow.Publisher.class, type)
        || is(Publisher.class, type)
        || is(PublisherBuilder.class, type);
  }
}
