package io.warrenmq.deployment.channels;

import io.quarkus.arc.processor.InjectionPointInfo;
import io.quarkus.smallrye.reactivemessaging.deployment.items.InjectedEmitterBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.MediatorBuildItem;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.annotations.Broadcast;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.eclipse.microprofile.reactive.streams.operators.PublisherBuilder;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;
import org.reactivestreams.Publisher;

/** How the application uses each of its channels. */
final class ChannelUses {
  private static final Set<String> CHANNEL_QUALIFIERS =
      Set.of(Channel.class.getName(), "io.smallrye.reactive.messaging.annotations.Channel");
  private static final Set<String> STREAMS =
      Set.of(
          Multi.class.getName(),
          Flow.Publisher.class.getName(),
          Publisher.class.getName(),
          PublisherBuilder.class.getName());

  /** A method's use of one channel. */
  record MethodUse(String channel, MethodInfo method) {}

  /** An emitter or a stream that is injected. */
  record Injection(String channel, InjectionPointInfo point) {
    boolean isStream() {
      return STREAMS.contains(point.getRequiredType().name().toString());
    }

    boolean isStreamOfPayloads() {
      return isStream() && !item().name().equals(DotName.createSimple(Message.class));
    }

    Type item() {
      Type type = point.getRequiredType();
      return type.kind() == Type.Kind.PARAMETERIZED_TYPE
          ? type.asParameterizedType().arguments().get(0)
          : Type.create(Object.class);
    }
  }

  final List<MethodUse> readers = new ArrayList<>();
  final List<MethodUse> writers = new ArrayList<>();
  final List<Injection> injections = new ArrayList<>();
  private final Set<String> produced = new TreeSet<>();
  private final Set<String> broadcast = new TreeSet<>();

  ChannelUses(
      List<MediatorBuildItem> methods,
      List<InjectedEmitterBuildItem> emitters,
      Collection<InjectionPointInfo> points,
      IndexView index) {
    methods.forEach(item -> add(item.getMethod(), index));
    for (InjectedEmitterBuildItem item : emitters) {
      EmitterConfiguration emitter = item.getEmitterConfig();
      addProducer(emitter.name(), emitter.broadcast());
    }
    for (InjectionPointInfo point : points) {
      point.getRequiredQualifiers().stream()
          .filter(it -> CHANNEL_QUALIFIERS.contains(it.name().toString()))
          .forEach(it -> injections.add(new Injection(it.value().asString(), point)));
    }
  }

  private void add(MethodInfo method, IndexView index) {
    channels(method, Incoming.class, index).forEach(it -> readers.add(new MethodUse(it, method)));
    for (String channel : channels(method, Outgoing.class, index)) {
      writers.add(new MethodUse(channel, method));
      addProducer(channel, method.hasAnnotation(Broadcast.class));
    }
  }

  static List<String> channels(MethodInfo method, Class<?> annotation, IndexView index) {
    return method
        .declaredAnnotationsWithRepeatable(DotName.createSimple(annotation), index)
        .stream()
        .map(instance -> instance.value().asString())
        .toList();
  }

  private void addProducer(String channel, boolean broadcasts) {
    produced.add(channel);
    if (broadcasts) {
      broadcast.add(channel);
    }
  }

  Set<String> channels() {
    Set<String> names = new TreeSet<>(produced);
    readers.forEach(use -> names.add(use.channel()));
    injections.stream().filter(Injection::isStream).forEach(it -> names.add(it.channel()));
    return names;
  }

  boolean isBroadcast(String channel) {
    return broadcast.contains(channel);
  }

  boolean hasReader(String channel) {
    return readers.stream().anyMatch(use -> use.channel().equals(channel));
  }

  /** Produced here and read only through injected streams, as for server-sent events. */
  boolean isOnlyStreamed(String channel) {
    return produced.contains(channel)
        && !hasReader(channel)
        && injections.stream().anyMatch(it -> it.isStream() && it.channel().equals(channel));
  }
}
