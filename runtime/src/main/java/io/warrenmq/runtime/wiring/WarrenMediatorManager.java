package io.warrenmq.runtime.wiring;

import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.EmitterConfiguration;
import io.smallrye.reactive.messaging.MediatorConfiguration;
import io.smallrye.reactive.messaging.providers.extension.ChannelConfiguration;
import io.smallrye.reactive.messaging.providers.extension.MediatorManager;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Alternative;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Keeps Warren's channels out of SmallRye's graph, which would join a channel's two ends in memory
 * and refuses one name for both directions. SmallRye wires all else as it always does.
 *
 * <p>A method with one end on each side shows in that graph by its other ends alone.
 */
@Alternative
@Priority(1)
@ApplicationScoped
public class WarrenMediatorManager extends MediatorManager {
  @Inject Claims claims;
  @Inject Channels channels;
  @Inject ChannelRegistry channelRegistry;
  @Inject Ends ends;
  @Inject MetadataGuard guard;
  @Inject Mediators mediators;

  private final Components components = new Components();

  @Override
  public void addAnalyzed(Collection<? extends MediatorConfiguration> methods) {
    methods.forEach(method -> components.methods().add((QuarkusMediatorConfiguration) method));
  }

  @Override
  public void addEmitter(EmitterConfiguration emitter) {
    components.emitters().add(emitter);
  }

  @Override
  public void addChannel(ChannelConfiguration injected) {
    components.injected().add(injected);
  }

  @Override
  public void start() {
    Plan plan = new Planner(claims, components, ConfigProvider.getConfig()).plan();
    channels.open(plan, components);
    ends.open(plan);

    // Emitters first, since any bean that is made from here on may use one.
    for (EmitterConfiguration emitter : components.emitters()) {
      if (plan.routes().containsKey(emitter.name())) {
        ends.registerEmitter(emitter);
      } else {
        super.addEmitter(emitter);
      }
    }
    components.injected().stream()
        .filter(injected -> !plan.intakes().containsKey(injected.channelName))
        .forEach(super::addChannel);
    List<WiredMethod> own = new ArrayList<>();

    for (QuarkusMediatorConfiguration method : components.methods()) {
      if (method.getIncoming().stream().anyMatch(plan.fedByWarren()::contains)
          || method.getOutgoings().stream().anyMatch(plan.routes()::containsKey)) {
        WiredMethod wired = new WiredMethod(method, plan, claims, ends, mediators, channelRegistry);
        wired.showOtherEnds(super::addChannel);
        own.add(wired);
      } else {
        super.addAnalyzed(List.of(method));
      }
    }

    super.start();
    StartupChecks.nothingBypassesTheBroker(plan, components, channelRegistry);
    plan.inMemory().forEach(channel -> guard.cover(channel, channelRegistry));
    own.forEach(WiredMethod::start);
    if (!plan.isEmpty()) {
      channels.connector().startWithin(Channels.LONGEST_WAIT_FOR_STARTUP);
    }
  }
}
