package io.warrenmq.runtime.channel.plan;

import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.MediatorConfiguration;
import io.warrenmq.runtime.channel.attributes.Direction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The application's methods, emitters and injected streams, as Quarkus found them. */
public record DiscoveredEndpoints(
    List<MediatorConfiguration> methods,
    List<EmitterConfiguration> emitters,
    Set<String> injected) {

  public DiscoveredEndpoints() {
    this(new ArrayList<>(), new ArrayList<>(), new HashSet<>());
  }

  public static HandlerSignature signature(MediatorConfiguration method) {
    Class<?>[] parameters = method.getParameterDescriptor().getTypes().toArray(Class<?>[]::new);
    // Quarkus does not implement getMethod().
    String name = method.methodAsString().replaceFirst(".*#", "");
    try {
      return new HandlerSignature(
          method.getBean().getBeanClass().getDeclaredMethod(name, parameters));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  public Set<String> channels() {
    Set<String> names = new TreeSet<>();
    methods.forEach(method -> names.addAll(method.getIncoming()));
    methods.forEach(method -> names.addAll(method.getOutgoings()));
    emitters.forEach(emitter -> names.add(emitter.name()));
    names.addAll(injected);
    return names;
  }

  public boolean has(Direction direction, String channel) {
    if (direction == Direction.INCOMING) {
      return isInjected(channel) || readers(channel).findAny().isPresent();
    }
    return writers(channel).findAny().isPresent() || emitters(channel).findAny().isPresent();
  }

  boolean isInjected(String channel) {
    return injected.contains(channel);
  }

  boolean isBroadcast(String channel) {
    return writers(channel).anyMatch(MediatorConfiguration::getBroadcast)
        || emitters(channel).anyMatch(EmitterConfiguration::broadcast);
  }

  public Stream<MediatorConfiguration> readers(String channel) {
    return methods.stream().filter(method -> method.getIncoming().contains(channel));
  }

  /** The signatures of the channel's {@link #readers}. */
  public List<HandlerSignature> handlers(String channel) {
    return readers(channel).map(DiscoveredEndpoints::signature).toList();
  }

  /** The queues that a channel with no attributes can have: its own, and one for each reader. */
  public List<String> queuesIfDurable(String channel) {
    Stream<String> perReader =
        readers(channel).map(it -> IncomingSpec.ownQueue(channel, signature(it)));
    return Stream.concat(Stream.of(channel), perReader).toList();
  }

  static Stream<String> outgoings(Stream<MediatorConfiguration> methods) {
    return methods.flatMap(method -> method.getOutgoings().stream());
  }

  /** Nothing ties the outputs of a stream of payloads to its inputs. */
  static boolean passesMetadataOn(MediatorConfiguration method) {
    return method.consumption() == MediatorConfiguration.Consumption.PAYLOAD
        || method.consumption().isMessageType();
  }

  Stream<MediatorConfiguration> writers(String channel) {
    return methods.stream().filter(method -> method.getOutgoings().contains(channel));
  }

  Stream<EmitterConfiguration> emitters(String channel) {
    return emitters.stream().filter(emitter -> emitter.name().equals(channel));
  }
}
