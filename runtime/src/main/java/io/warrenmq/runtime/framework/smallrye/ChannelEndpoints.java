package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.ContextualEmitter;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.EmitterFactory;
import io.smallrye.reactive.messaging.MessagePublisherProvider;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.produce.ChannelSender;
import io.warrenmq.runtime.channel.produce.EmitterSender;
import io.warrenmq.runtime.channel.produce.OtherConnectorAcks;
import io.warrenmq.runtime.channel.produce.WarrenEmitter;
import io.warrenmq.runtime.channel.produce.WarrenMutinyEmitter;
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
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/** The two ends of Warren's channels, decorated and under their real names. */
@Singleton
public class ChannelEndpoints {
  private static final String BUFFER_SIZE = "mp.messaging.emitter.default-buffer-size";

  /** The spec's default. */
  private static final long DEFAULT_BUFFER_SIZE = 128;

  @Inject ChannelLifecycle channels;
  @Inject ChannelRegistry registry;
  @Inject DecoratorChain decoration;
  @Inject Provider<TransactionLocator> transactions;
  @Inject Provider<SendBudget> budget;
  @Inject Instance<ReloadOnMessage> reload;
  @Inject @Any Instance<EmitterFactory<?>> emitterFactories;

  private final Map<String, ChannelSender> sinks = new HashMap<>();

  private OtherConnectorAcks acks = new OtherConnectorAcks(Set.of());

  void open(ChannelPlan plan, DiscoveredEndpoints components) {
    acks =
        new OtherConnectorAcks(
            components.methods().stream()
                .filter(method -> !plan.fedByWarren().containsAll(method.getIncoming()))
                .map(method -> method.getInvokerClass().getName())
                .collect(Collectors.toSet()));
    plan.routes()
        .forEach(
            (channel, route) ->
                sinks.put(
                    channel,
                    connector()
                        .sink(
                            channel,
                            route.destination(),
                            route.defaultRoutingKey(),
                            route.enabled())));
    plan.intakes()
        .forEach(
            (channel, intake) -> {
              if (intake.pausable()) {
                registry.register(channel, intake.pause());
              }
            });
  }

  @SuppressWarnings("unchecked") // Each kind of emitter is registered under its own type.
  void registerEmitter(EmitterConfiguration emitter) {
    List<String> names = List.of(emitter.name());
    Class<Object> type = (Class<Object>) emitter.emitterType().value();
    // SmallRye's observation tells an emitter's channel by the registry, and so comes after it.
    EmitterSender outlet =
        connector()
            .outlet(
                sink(emitter.name()),
                transactions.get(),
                acks,
                budget.get().newAccount(),
                strategy(emitter),
                bufferSize(emitter));
    if (Emitter.class.equals(type)) {
      registry.register(emitter.name(), type, new WarrenEmitter<>(outlet));
    } else if (MutinyEmitter.class.equals(type) || ContextualEmitter.class.equals(type)) {
      registry.register(emitter.name(), type, new WarrenMutinyEmitter<>(outlet));
    } else {
      MessagePublisherProvider<?> other =
          emitterFactories
              .select(emitter.emitterType())
              .get()
              .createEmitter(emitter, DEFAULT_BUFFER_SIZE);
      registry.register(emitter.name(), type, other);
      outlet.drain(other.getPublisher());
    }
    outlet.decorate(
        sent -> decoration.ofSubscriber(decoration.ofPublisher(sent, names, false), names, true));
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
    connector()
        .window(
            sink(channel), method, sent -> decoration.ofSubscriber(sent, List.of(channel), true))
        .drain(outputs);
  }

  Multi<Message<?>> messages(String channel, QueuePublisher source) {
    Multi<Message<?>> messages = source.messages();
    if (reload.isResolvable()) {
      messages = Multi.createFrom().publisher(reload.get().getPublisher(messages));
    }
    return decoration.ofPublisher(messages, List.of(channel), true);
  }

  DecoratorChain decoration() {
    return decoration;
  }

  ChannelRuntime connector() {
    return channels.connector();
  }

  private ChannelSender sink(String channel) {
    return Objects.requireNonNull(sinks.get(channel));
  }
}
