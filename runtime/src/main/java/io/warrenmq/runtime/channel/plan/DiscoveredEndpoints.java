package io.warrenmq.runtime.channel.plan;

import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.MediatorConfiguration;
import io.smallrye.reactive.messaging.providers.extension.ChannelConfiguration;
import io.warrenmq.runtime.channel.attributes.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The application's methods, emitters and injected streams, as Quarkus found them. */
public record DiscoveredEndpoints(
    List<QuarkusMediatorConfiguration> methods,
    List<EmitterConfiguration> emitters,
    List<ChannelConfiguration> injected) {

  public DiscoveredEndpoints() {
    this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  public static HandlerSignature signature(QuarkusMediatorConfiguration method) {
    Class<?>[] parameters = method.getParameterDescriptor().getTypes().toArray(Class<?>[]::new);
    try {
      return new HandlerSignature(
          method.getBean().getBeanClass().getDeclaredMethod(method.getMethodName(), parameters));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  public Set<String> channels() {
    Set<String> names = new TreeSet<>();
    methods.forEach(method -> names.addAll(method.getIncoming()));
    methods.forEach(method -> names.addAll(method.getOutgoings()));
    emitters.forEach(emitter -> names.add(emitter.name()));
    injected.forEach(stream -> names.add(stream.channelName));
    return names;
  }

  public boolean has(Direction side, String channel) {
    if (side == Direction.INCOMING) {
      return isInjected(channel) || readers(channel).findAny().isPresent();
    }
    return writers(channel).findAny().isPresent() || emitters(channel).findAny().isPresent();
  }

  boolean isInjected(String channel) {
    return injected.stream().anyMatch(stream -> stream.channelName.equals(channel));
  }

  boolean isBroadcast(String channel) {
    return writers(channel).anyMatch(MediatorConfiguration::getBroadcast)
        || emitters(channel).anyMatch(EmitterConfiguration::broadcast);
  }

  public Stream<QuarkusMediatorConfiguration> readers(String channel) {
    return methods.stream().filter(method -> method.getIncoming().contains(channel));
  }

  /** The queues that a channel with no attributes can have: its own, and one for each reader. */
  public List<String> queuesIfDurable(String channel) {
    Stream<String> perReader =
        readers(channel).map(it -> IncomingSpec.ownQueue(channel, signature(it)));
    return Stream.concat(Stream.of(channel), perReader).toList();
  }

  static Stream<String> outgoings(Stream<QuarkusMediatorConfiguration> methods) {
    return methods.flatMap(method -> method.getOutgoings().stream());
  }

  /** Nothing ties the outputs of a stream of payloads to its inputs. */
  static boolean passesMetadataOn(MediatorConfiguration method) {
    return method.consumption() == MediatorConfiguration.Consumption.PAYLOAD
        || method.consumption().isMessageType();
  }

  Stream<QuarkusMediatorConfiguration> writers(String channel) {
    return methods.stream().filter(method -> method.getOutgoings().contains(channel));
  }

  Stream<EmitterConfiguration> emitters(String channel) {
    return emitters.stream().filter(emitter -> emitter.name().equals(channel));
  }
}
