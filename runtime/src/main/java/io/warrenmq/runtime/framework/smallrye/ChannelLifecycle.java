package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.providers.helpers.CDIUtils;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.plan.ChannelGraph;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.channel.startup.StartupChecks;
import io.warrenmq.runtime.channel.startup.StoredData;
import io.warrenmq.runtime.channel.startup.StoredPayloadCheck;
import io.warrenmq.runtime.channel.startup.TopologyStartup;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.telemetry.StuckHooks;
import io.warrenmq.runtime.telemetry.Telemetry;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The plan and the channels of this run, from start-up to the stop. */
@Singleton
@Unremovable
public class ChannelLifecycle {
  /** Before any of the application's own observers closes what a handler uses. */
  private static final int STOP_PRIORITY = 100;

  /** After the application's own observers, since a stored message would come at once. */
  private static final int START_PRIORITY = Interceptor.Priority.PLATFORM_AFTER;

  /** Deliveries begin after this long anyway, since a start-up observer may wait for a handler. */
  static final Duration LONGEST_WAIT_FOR_STARTUP = Duration.ofSeconds(10);

  @Inject OwnedChannels owned;
  @Inject Provider<StoredData> storedData;
  @Inject Provider<Backend> backend;
  @Inject Provider<PayloadCodec> codec;
  @Inject Provider<ChannelRuntime.Settings> settings;
  @Inject FatalError fatal;
  @Inject Provider<Telemetry> telemetry;
  @Inject Provider<WarrenConfig> config;
  @Inject Provider<Vertx> vertx;
  @Inject Instance<MessageConverter> converters;
  @Inject Event<Topology> declaring;
  @Inject Event<StuckHooks> watchingHooks;

  private volatile @Nullable ChannelPlan plan;
  private volatile DiscoveredEndpoints discovered = new DiscoveredEndpoints();
  private volatile @Nullable ChannelRuntime runtime;

  /** Makes what the plan needs. An application that has never used Warren opens no store. */
  void open(ChannelPlan opening, DiscoveredEndpoints discovered) {
    if (!opening.isEmpty() || storedData.get().exists()) {
      List<MessageConverter> own = ownConverters();
      if (own.isEmpty()) {
        StartupChecks.payloadTypes(opening, discovered, codec.get());
      }
      Topology topology = opening.topology();
      declaring.fire(topology);
      new TopologyStartup(backend.get(), opening)
          .make(topology, owned, discovered, storedData.get());
      if (own.isEmpty()) {
        new StoredPayloadCheck(backend.get(), codec.get()).reportUnreadable(opening, discovered);
      }
      runtime =
          new ChannelRuntime(
              backend.get(), codec.get(), telemetry.get(), vertx.get(), own, settings.get(), fatal);
      watchingHooks.fire(runtime.incoming.stuckHooks());
    }
    this.discovered = discovered;
    plan = opening;
  }

  /** SmallRye's own converters are for other connectors' messages. */
  private List<MessageConverter> ownConverters() {
    return CDIUtils.getSortedInstances(converters).stream()
        .filter(it -> !it.getClass().getName().startsWith("io.smallrye.reactive.messaging."))
        .toList();
  }

  /** Null until the channels are wired. */
  @Nullable ChannelPlan plan() {
    return plan;
  }

  /** Empty until the channels are wired. */
  public Optional<ChannelGraph> graph() {
    return Optional.ofNullable(plan).map(wired -> ChannelGraph.of(wired, discovered));
  }

  ChannelRuntime runtime() {
    return Objects.requireNonNull(runtime);
  }

  void checkWired(@Observes @Priority(Interceptor.Priority.LIBRARY_BEFORE + 1) StartupEvent event) {
    if (plan == null && !owned.claimed().isEmpty()) {
      throw new IllegalStateException(
          ("The channels %s do not pass through Warren, since something else has replaced"
                  + " SmallRye's MediatorManager. Remove it, or list them in %s")
              .formatted(owned.claimed(), OwnedChannels.LIST));
    }
  }

  void start(@Observes @Priority(START_PRIORITY) StartupEvent event) {
    ChannelRuntime wired = runtime;
    if (wired != null) {
      wired.start();
    }
  }

  void expectStop() {
    ChannelRuntime running = runtime;
    if (running != null) {
      running.incoming.limitHooksTo(config.get().shutdownTimeout());
    }
  }

  void stop(@Observes @Priority(STOP_PRIORITY) ShutdownEvent event) {
    ChannelRuntime running = runtime;
    if (running != null) {
      running.stop(config.get().shutdownTimeout());
    }
    RateLimitedLog.logTotals();
  }
}
