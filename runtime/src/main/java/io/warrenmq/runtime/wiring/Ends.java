package io.warrenmq.runtime.wiring;

import io.quarkus.smallrye.reactivemessaging.runtime.ContextualEmitter;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.EmitterFactory;
import io.smallrye.reactive.messaging.MessagePublisherProvider;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.runtime.connector.Connector;
import io.warrenmq.runtime.connector.Outlet;
import io.warrenmq.runtime.connector.Sink;
import io.warrenmq.runtime.connector.Source;
import io.warrenmq.runtime.connector.StageEmitter;
import io.warrenmq.runtime.connector.UniEmitter;
import io.warrenmq.runtime.connector.Window;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Message;

/** The two ends of Warren's channels, decorated and under their real names. */
@Singleton
public class Ends {
  /** SmallRye's default. The sink takes all at once, so such a buffer stays empty. */
  private static final int EMITTER_BUFFER = 128;

  @Inject Channels channels;
  @Inject ChannelRegistry registry;
  @Inject Decoration decoration;
  @Inject Instance<ReloadOnMessage> reload;
  @Inject @Any Instance<EmitterFactory<?>> emitterFactories;

  private final Map<String, Sink> sinks = new HashMap<>();

  void open(Plan plan) {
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
    Outlet outlet = new Outlet(sink(emitter.name()));
    if (Emitter.class.equals(type)) {
      registry.register(emitter.name(), type, new StageEmitter<>(outlet));
    } else if (MutinyEmitter.class.equals(type) || ContextualEmitter.class.equals(type)) {
      registry.register(emitter.name(), type, new UniEmitter<>(outlet));
    } else {
      MessagePublisherProvider<?> other =
          emitterFactories
              .select(emitter.emitterType())
              .get()
              .createEmitter(emitter, EMITTER_BUFFER);
      registry.register(emitter.name(), type, other);
      outlet.drain(other.getPublisher());
    }
    outlet.decorate(
        sent -> decoration.ofSubscriber(decoration.ofPublisher(sent, names, false), names, true));
  }

  /** Sends a method's outputs. */
  void drain(String channel, String method, Multi<Message<?>> outputs) {
    new Window(sink(channel), method, sent -> decoration.ofSubscriber(sent, List.of(channel), true))
        .drain(outputs);
  }

  Multi<Message<?>> messages(String channel, Source source) {
    Multi<Message<?>> messages = source.messages();
    if (reload.isResolvable()) {
      messages = Multi.createFrom().publisher(reload.get().getPublisher(messages));
    }
    return decoration.ofPublisher(messages, List.of(channel), true);
  }

  Decoration decoration() {
    return decoration;
  }

  Connector connector() {
    return channels.connector();
  }

  private Sink sink(String channel) {
    return Objects.requireNonNull(sinks.get(channel));
  }
}
