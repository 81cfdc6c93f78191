package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.MediatorConfiguration;
import io.smallrye.reactive.messaging.providers.extension.ChannelConfiguration;
import io.smallrye.reactive.messaging.providers.extension.MediatorManager;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.ChannelPlanner;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.channel.startup.StartupChecks;
import io.warrenmq.runtime.config.WarrenConfig;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Alternative;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Warren's channels out of SmallRye's graph, which would join a channel's two ends in memory
 * and refuses one name for both directions. SmallRye wires all else as it always does.
 *
 * <p>A method with channels of both kinds shows in that graph only with those of SmallRye.
 */
@Alternative
@Priority(1)
@ApplicationScoped
public class WarrenMediatorManager extends MediatorManager {
  @Inject OwnedChannels owned;
  @Inject ChannelLifecycle channels;
  @Inject ChannelRegistry channelRegistry;
  @Inject ChannelEndpoints endpoints;
  @Inject MetadataGuard guard;
  @Inject MediatorAdapter adapter;
  @Inject EarlyEmitters earlyEmitters;
  @Inject Provider<WarrenConfig> config;

  private final DiscoveredEndpoints discovered = new DiscoveredEndpoints();
  private final List<ChannelConfiguration> injectedStreams = new ArrayList<>();
  private @Nullable ChannelPlan openPlan;

  @Override
  public void addAnalyzed(Collection<? extends MediatorConfiguration> methods) {
    discovered.methods().addAll(methods);
  }

  @Override
  public void addEmitter(EmitterConfiguration emitter) {
    discovered.emitters().add(emitter);
    earlyEmitters.registerProxy(emitter.name(), emitter.emitterType().value());
  }

  @Override
  public void addChannel(ChannelConfiguration injected) {
    discovered.injected().add(injected.channelName);
    injectedStreams.add(injected);
  }

  /** Before every other observer, since one of them starts the scheduler and any may send. */
  void openFirst(@Observes @Priority(Integer.MIN_VALUE) StartupEvent event) {
    // Empty also if another manager has replaced this one.
    if (discovered.channels().isEmpty()) {
      return;
    }
    // Context propagation would tie the observer's request scope to the emitters' streams.
    ManagedContext requests = Arc.container().requestContext();
    InjectableContext.ContextState request = requests.getStateIfActive();
    requests.deactivate();
    try {
      openPlan = open();
    } finally {
      if (request != null) {
        requests.activate(request);
      }
    }
  }

  /** Opens the store and makes Warren's emitters, which need nothing of SmallRye's graph. */
  private ChannelPlan open() {
    ChannelPlan plan = new ChannelPlanner(owned, discovered, ConfigProvider.getConfig()).plan();
    StartupChecks.noPolicyIsIgnored(plan, discovered, owned, config.get());
    channels.open(plan, discovered);
    endpoints.open(plan, discovered);
    discovered.emitters().stream()
        .filter(emitter -> plan.outgoing().containsKey(emitter.name()))
        .forEach(endpoints::registerEmitter);
    earlyEmitters.opened(plan.outgoing().keySet());
    return plan;
  }

  @Override
  public void start() {
    try {
      wire(openPlan == null ? open() : openPlan);
    } finally {
      earlyEmitters.wiringEnded();
    }
  }

  private void wire(ChannelPlan plan) {
    discovered.emitters().stream()
        .filter(emitter -> !plan.outgoing().containsKey(emitter.name()))
        .forEach(super::addEmitter);
    injectedStreams.stream()
        .filter(injected -> !plan.incoming().containsKey(injected.channelName))
        .forEach(super::addChannel);
    List<WiredMethod> own = new ArrayList<>();

    for (MediatorConfiguration method : discovered.methods()) {
      if (method.getIncoming().stream().anyMatch(plan.fedByWarren()::contains)
          || method.getOutgoings().stream().anyMatch(plan.outgoing()::containsKey)) {
        WiredMethod wired =
            new WiredMethod(
                (QuarkusMediatorConfiguration) method,
                plan,
                owned,
                endpoints,
                adapter,
                channelRegistry);
        wired.showOtherEnds(super::addChannel);
        own.add(wired);
      } else {
        super.addAnalyzed(List.of(method));
      }
    }

    super.start();
    StartupChecks.nothingBypassesTheBroker(plan, discovered, channelRegistry);
    plan.inMemory().forEach(channel -> guard.guardRegistered(channel, channelRegistry));
    own.forEach(WiredMethod::start);
    if (!plan.isEmpty()) {
      channels.runtime().startWithin(ChannelLifecycle.LONGEST_WAIT_FOR_STARTUP);
    }
  }
}
