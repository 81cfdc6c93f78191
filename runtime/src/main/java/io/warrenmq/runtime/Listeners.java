package io.warrenmq.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.config.BackendConfig;
import io.warrenmq.runtime.config.ListenersConfig;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.listener.Listener;
import io.warrenmq.runtime.listener.ListenerSettings;
import io.warrenmq.runtime.listener.Protocol;
import io.warrenmq.runtime.listener.Users;
import io.warrenmq.runtime.listener.amqp.AmqpProtocol;
import io.warrenmq.runtime.listener.resp.RespProtocol;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Starts the listeners that are enabled. With none, it opens and loads nothing. */
@Singleton
public class Listeners {
  /** Before the channels open the back end, which may forward stored messages to RabbitMQ. */
  private static final int CHECK_PRIORITY = Interceptor.Priority.LIBRARY_BEFORE - 10;

  /** After the channels are declared, so that no client declares a channel's queue differently. */
  private static final int START_PRIORITY = Interceptor.Priority.LIBRARY_BEFORE + 10;

  @Inject Provider<ListenersConfig> listenersConfig;
  @Inject Provider<WarrenConfig> warrenConfig;
  @Inject Provider<BackendConfig> backendConfig;
  @Inject Provider<Backend> backend;
  @Inject WarrenBeans beans;
  @Inject Provider<Launch> launch;
  @Inject Provider<Vertx> vertx;
  @Inject Provider<TlsConfigurationRegistry> tlsRegistry;

  private final Map<String, Listener> running = new ConcurrentHashMap<>();

  void checkBackend(@Observes @Priority(CHECK_PRIORITY) StartupEvent event) {
    ConfigErrors errors = new ConfigErrors();
    if (backendConfig.get().backend() != BackendConfig.Kind.EMBEDDED) {
      String reason =
          "is true; listeners need the embedded back end, so connect to RabbitMQ itself";
      if (listenersConfig.get().resp().enabled()) {
        errors.add("quarkus.warren.resp.enabled", reason);
      }
      if (listenersConfig.get().amqp().enabled()) {
        errors.add("quarkus.warren.amqp.enabled", reason);
      }
    }
    errors.throwIfAny();
  }

  void start(@Observes @Priority(START_PRIORITY) StartupEvent event) {
    ListenersConfig.Resp resp = listenersConfig.get().resp();
    listen("resp", resp, broker -> new RespProtocol(broker, resp.dequeueWait(), maxMessageBytes()));
    ListenersConfig.Amqp amqp = listenersConfig.get().amqp();
    listen("amqp", amqp, broker -> new AmqpProtocol(broker, amqp.delayHeader(), maxMessageBytes()));
  }

  /** The bound port of the listener {@code resp} or {@code amqp}. */
  public int port(String name) {
    return requireNonNull(running.get(name), "That listener is not enabled").port();
  }

  private void listen(
      String name, ListenersConfig.Common config, Function<EmbeddedBackend, Protocol> protocol) {
    if (!config.enabled()) {
      return;
    }
    ListenerSettings settings = new ListenerSettings(name, config, users(), tlsRegistry::get);
    EmbeddedBackend broker = beans.embeddedBroker(backend.get());
    Listener listener =
        new Listener(settings, protocol.apply(broker), vertx.get(), broker.listenerApi()::halt);
    running.put(name, listener);
    // Stop tasks run in reverse, so the listener closes before the broker.
    launch.get().atStop(listener::close);
  }

  private Users users() {
    return new Users(
        listenersConfig.get().users().entrySet().stream()
            .collect(toMap(Map.Entry::getKey, user -> user.getValue().password())));
  }

  private int maxMessageBytes() {
    return Settings.forBroker(warrenConfig.get()).maxMessageBytes();
  }
}
