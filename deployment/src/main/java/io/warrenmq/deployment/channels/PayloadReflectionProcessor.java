package io.warrenmq.deployment.channels;

import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveHierarchyBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveMethodBuildItem;
import java.util.stream.Stream;
import org.jboss.jandex.Type;

/** Registers handler signatures and payload types for reflection in a native image. */
class PayloadReflectionProcessor {
  private static final String SOURCE = "Warren payload";
  private static final String LIBRARY_TYPES =
      "(java|io\\.smallrye|io\\.vertx|org\\.eclipse\\.microprofile|org\\.reactivestreams)\\..*";

  @BuildStep
  void register(
      OwnedChannelsBuildItem channels,
      BuildProducer<ReflectiveMethodBuildItem> methods,
      BuildProducer<ReflectiveHierarchyBuildItem> payloads) {
    ChannelUses uses = channels.uses();
    uses.readers.forEach(
        use -> methods.produce(new ReflectiveMethodBuildItem(SOURCE, true, use.method())));

    Stream<Type> ofMethods =
        Stream.concat(uses.readers.stream(), uses.writers.stream())
            .filter(use -> channels.isOwned(use.channel()))
            .flatMap(
                use ->
                    Stream.concat(
                        use.method().parameterTypes().stream().limit(1),
                        Stream.of(use.method().returnType())));
    Stream<Type> ofInjections =
        uses.injections.stream()
            .filter(injection -> channels.isOwned(injection.channel()))
            .map(ChannelUses.Injection::item);
    Stream.concat(ofMethods, ofInjections)
        .flatMap(PayloadReflectionProcessor::unwrap)
        .distinct()
        .forEach(
            type ->
                payloads.produce(
                    ReflectiveHierarchyBuildItem.builder(type).source(SOURCE).build()));
  }

  /** Looks through streams, futures and messages to the application's own types. */
  private static Stream<Type> unwrap(Type type) {
    if (!type.name().toString().matches(LIBRARY_TYPES)) {
      return Stream.of(type);
    }
    return type.kind() == Type.Kind.PARAMETERIZED_TYPE
        ? type.asParameterizedType().arguments().stream()
            .flatMap(PayloadReflectionProcessor::unwrap)
        : Stream.empty();
  }
}
