package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.providers.impl.ConfiguredChannelFactory;
import io.smallrye.reactive.messaging.providers.impl.ConnectorFactories;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/** Takes the place of SmallRye's factory, and makes the channels of the other connectors. */
@Singleton
public class OtherChannelsFactory extends ConfiguredChannelFactory {
  @Inject
  OtherChannelsFactory(
      ConnectorFactories connectors,
      @Identifier(OtherChannelsConfig.ID) Instance<Config> config,
      @Any Instance<ChannelRegistry> registry) {
    super(connectors, config, registry);
  }
}
