package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.ContextualEmitter;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.EmitterFactory;
import io.smallrye.reactive.messaging.MessagePublisherProvider;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.consume.ChannelPause;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.produce.ChannelSender;
import io.warrenmq.runtime.channel.produce.EmitterSender;
import io.warrenmq.runtime.channel.produce.OtherConnectorAcks;
import io.warrenmq.runtime.channel.produce.WarrenEmitter;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.transaction.TransactionLocator;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/** Makes the senders, emitters and streams of Warren's channels, with their decorators. */
@Singleton
public class ChannelEndpoints {
  private static final String BUFFER_SIZE = "mp.messaging.emitter.default-buffer-size";

  /** The spec's default. */
  private static final long DEFAULT_BUFFER_SIZE = 128;

  @Inject ChannelLifecycle channels;
  @Inject ChannelRegistry registry;
  @Inject DecoratorChain decorators;
  @Inject Provider<TransactionLocator> transactions;
  @Inject Provider<SendBudget> budget;
  @Inject Instance<ReloadOnMessage> reload;
  @Inject @Any Instance<EmitterFactory<?>> emitterFactories;

  private final Map<String, ChannelSender> senders = new HashMap<>();
  private final Map<String, ChannelPause> pauses = new ConcurrentHashMap<>();

  private OtherConnectorAcks acks = new OtherConnectorAcks(Set.of());

  void open(ChannelPlan plan, DiscoveredEndpoints discovered) {
    acks =
        new OtherConnectorAcks(
            discovered.methods().stream()
                .filter(method -> !plan.fedByWarren().containsAll(method.getIncoming()))
                .map(method -> method.getInvokerClass().getName())
                .collect(Collectors.toSet()));
    plan.outgoing()
        .forEach((channel, spec) -> senders.put(channel, runtime().outgoing.sender(channel, spec)));
    plan.incoming()
        .forEach(
            (channel, spec) -> {
              pauses.put(channel, runtime().incoming.newPause(spec.initiallyPaused()));
              if (spec.pausable()) {
                registry.register(channel, pause(channel));
              }
            });
  }

  ChannelPause pause(String channel) {
    return Objects.requireNonNull(pauses.get(channel));
  }

  @SuppressWarnings("unchecked") // Each kind of emitter is registered under its own type.
  void registerEmitter(EmitterConfiguration emitter) {
    List<String> names = List.of(emitter.name());
    Class<Object> type = (Class<Object>) emitter.emitterType().value();
    // Registered before it is decorated, since SmallRye's observation looks it up in the registry.
    EmitterSender sender =
        runtime()
            .outgoing
            .forEmitters(
                channelSender(emitter.name()),
                transactions.get(),
                acks,
                budget.get().newAccount(),
                strategy(emitter),
                bufferSize(emitter));
    if (Emitter.class.equals(type)) {
      registry.register(emitter.name(), type, new WarrenEmitter<>(sender));
    } else if (MutinyEmitter.class.equals(type) || ContextualEmitter.class.equals(type)) {
      registry.register(emitter.name(), type, new ContextualWarrenEmitter<>(sender));
    } else {
      MessagePublisherProvider<?> other =
          emitterFactories
              .select(emitter.emitterType())
              .get()
              .createEmitter(emitter, DEFAULT_BUFFER_SIZE);
      registry.register(emitter.name(), type, other);
      sender.drain(other.getPublisher());
    }
    sender.decorate(
        sent -> decorators.ofSubscriber(decorators.ofPublisher(sent, names, false), names, true));
  }

  /** Quarkus shows an emitter with no {@code @OnOverflow} as a buffer of size -1. */
  private static OnOverflow.Strategy strategy(EmitterConfiguration emitter) {
    return emitter.overflowBufferSize() < 0
        ? OnOverflow.Strategy.NONE
        : emitter.overflowBufferStrategy();
  }

  private static long bufferSize(EmitterConfiguration emitter) {
    return emitter.overflowBufferSize() > 0
        ? emitter.overflowBufferSize()
        : ConfigProvider.getConfig()
            .getOptionalValue(BUFFER_SIZE, Long.class)
            .orElse(DEFAULT_BUFFER_SIZE);
  }

  /** Sends a method's outputs. */
  void drain(String channel, String method, Multi<Message<?>> outputs) {
    runtime()
        .outgoing
        .forMethod(
            channelSender(channel),
            method,
            sent -> decorators.ofSubscriber(sent, List.of(channel), true))
        .drain(outputs);
  }

  Multi<Message<?>> messages(String channel, QueuePublisher publisher) {
    Multi<Message<?>> messages = publisher.messages();
    if (reload.isResolvable()) {
      messages = Multi.createFrom().publisher(reload.get().getPublisher(messages));
    }
    return decorators.ofPublisher(messages, List.of(channel), true);
  }

  DecoratorChain decorators() {
    return decorators;
  }

  ChannelRuntime runtime() {
    return channels.runtime();
  }

  private ChannelSender channelSender(String channel) {
    return Objects.requireNonNull(senders.get(channel));
  }
}
