package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.common.annotation.Identifier;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.ConfigValue;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.config.spi.Converter;

/** The application's configuration, with no setting of a Warren channel among its names. */
@Singleton
@Identifier(OtherChannelsConfig.ID)
public class OtherChannelsConfig implements Config {
  static final String ID = "warren-other-channels";

  private final Config all = ConfigProvider.getConfig();
  private final ChannelLifecycle channels;

  OtherChannelsConfig(ChannelLifecycle channels) {
    this.channels = channels;
  }

  @Override
  public Iterable<String> getPropertyNames() {
    ChannelPlan plan = channels.plan();
    return StreamSupport.stream(all.getPropertyNames().spliterator(), false)
        .filter(name -> plan == null || !plan.ownKeys().contains(name))
        .toList();
  }

  @Override
  public <T> T getValue(String name, Class<T> type) {
    return all.getValue(name, type);
  }

  @Override
  public ConfigValue getConfigValue(String name) {
    return all.getConfigValue(name);
  }

  @Override
  public <T> Optional<T> getOptionalValue(String name, Class<T> type) {
    return all.getOptionalValue(name, type);
  }

  @Override
  public Iterable<ConfigSource> getConfigSources() {
    return all.getConfigSources();
  }

  @Override
  public <T> Optional<Converter<T>> getConverter(Class<T> type) {
    return all.getConverter(type);
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return all.unwrap(type);
  }
}
