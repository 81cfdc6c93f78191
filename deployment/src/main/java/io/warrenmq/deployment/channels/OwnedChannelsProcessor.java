package io.warrenmq.deployment.channels;

import static io.warrenmq.runtime.channel.attributes.ChannelSettings.IN_MEMORY_CONNECTOR;
import static io.warrenmq.runtime.channel.attributes.ChannelSettings.WARREN;
import static java.util.stream.Collectors.toCollection;

import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.RunTimeConfigurationDefaultBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.ReactiveMessagingBuildTimeConfig;
import io.quarkus.smallrye.reactivemessaging.deployment.items.ChannelDirection;
import io.quarkus.smallrye.reactivemessaging.deployment.items.ConnectorBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.ConnectorManagedChannelBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.InjectedEmitterBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.MediatorBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.OrphanChannelBuildItem;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.channel.plan.OwnedChannelsRecorder;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;

/** Decides which channels are Warren's, and leaves the others as they were without it. */
class OwnedChannelsProcessor {
  @BuildStep
  List<ConnectorBuildItem> connector() {
    return List.of(
        ConnectorBuildItem.createIncomingConnector(WARREN, List.of()),
        ConnectorBuildItem.createOutgoingConnector(WARREN, List.of()));
  }

  @BuildStep
  OwnedChannelsBuildItem decide(
      ChannelsBuildConfig config,
      ReactiveMessagingBuildTimeConfig messaging,
      List<ConnectorBuildItem> connectors,
      List<MediatorBuildItem> methods,
      List<InjectedEmitterBuildItem> emitters,
      BeanDiscoveryFinishedBuildItem beans,
      CombinedIndexBuildItem index) {
    ChannelUses uses =
        new ChannelUses(methods, emitters, beans.getInjectionPoints(), index.getComputingIndex());
    ChannelSettings settings = new ChannelSettings(ConfigProvider.getConfig(), uses.channels());
    Set<String> listed =
        setOf(config.inMemoryChannels().orElse(List.of()).stream().map(String::strip));
    boolean byDefault =
        messaging.autoConnectorAttachment()
            && !listed.contains(OwnedChannels.ALL)
            && others(connectors.stream()).stream().allMatch(IN_MEMORY_CONNECTOR::equals);
    Set<String> owned =
        setOf(
            uses.channels().stream()
                .filter(
                    channel ->
                        settings.optsIn(channel)
                            || (byDefault
                                && !listed.contains(channel)
                                && !uses.isOnlyStreamed(channel))));
    Set<String> injectedAsPayloads =
        setOf(
            uses.injections.stream()
                .filter(ChannelUses.Injection::isStreamOfPayloads)
                .map(ChannelUses.Injection::channel));
    return new OwnedChannelsBuildItem(
        new OwnedChannels(byDefault, owned, listed, injectedAsPayloads), settings, uses);
  }

  /** Quarkus gives a plain {@code void} handler a worker only if a connector feeds it. */
  @BuildStep
  void manage(
      OwnedChannelsBuildItem channels, BuildProducer<ConnectorManagedChannelBuildItem> managed) {
    for (String channel : channels.owned().claimed()) {
      if (channels.uses().hasReader(channel) && channels.isWarrens(Direction.INCOMING, channel)) {
        managed.produce(
            new ConnectorManagedChannelBuildItem(channel, ChannelDirection.INCOMING, WARREN));
      }
    }
  }

  /** Quarkus attaches a channel that names no connector only while there is just one. */
  @BuildStep
  void attachToTheOtherConnector(
      OwnedChannelsBuildItem channels,
      ReactiveMessagingBuildTimeConfig messaging,
      List<ConnectorBuildItem> connectors,
      List<OrphanChannelBuildItem> orphans,
      BuildProducer<RunTimeConfigurationDefaultBuildItem> defaults,
      BuildProducer<ConnectorManagedChannelBuildItem> managed) {
    for (OrphanChannelBuildItem orphan : orphans) {
      ChannelDirection direction = orphan.getDirection();
      Set<String> others = others(connectors.stream().filter(it -> it.getDirection() == direction));
      if (messaging.autoConnectorAttachment()
          && others.size() == 1
          && !channels.isOwned(orphan.getName())) {
        String other = others.iterator().next();
        String key = Direction.valueOf(direction.name()).key(orphan.getName(), "connector");
        defaults.produce(new RunTimeConfigurationDefaultBuildItem(key, other));
        managed.produce(new ConnectorManagedChannelBuildItem(orphan.getName(), direction, other));
      }
    }
  }

  @BuildStep
  @Record(ExecutionTime.STATIC_INIT)
  SyntheticBeanBuildItem record(OwnedChannelsRecorder recorder, OwnedChannelsBuildItem channels) {
    return SyntheticBeanBuildItem.configure(OwnedChannels.class)
        .scope(Singleton.class)
        .supplier(recorder.owned(channels.owned()))
        .done();
  }

  private static Set<String> others(Stream<ConnectorBuildItem> connectors) {
    return setOf(connectors.map(ConnectorBuildItem::getName).filter(name -> !name.equals(WARREN)));
  }

  private static Set<String> setOf(Stream<String> names) {
    return names.collect(toCollection(HashSet::new));
  }
}
