package io.warrenmq.runtime;

import static io.smallrye.config.ConfigMappings.ConfigClass.configClass;

import io.smallrye.config.ConfigMappings;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.source.yaml.YamlConfigSource;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.config.WarrenConfig;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Settings from real config sources, ranked as in an application. */
final class Sources {
  private static final List<String> KNOWN =
      List.copyOf(ConfigMappings.getProperties(configClass(WarrenConfig.class)).keySet());

  private final SmallRyeConfigBuilder builder =
      new SmallRyeConfigBuilder()
          .addDefaultInterceptors()
          .addDiscoveredInterceptors()
          .addDiscoveredConverters()
          .withProfile("prod")
          .withValidateUnknown(false)
          .withMapping(WarrenConfig.class);

  /** Each line goes on from {@code quarkus.warren.}, and a semicolon also ends one. */
  static Sources of(String lines) {
    return new Sources().properties(lines, 250);
  }

  Sources properties(String lines, int ordinal) {
    String text =
        lines.replace(';', '\n').replaceAll("(?m)^ *(%\\w+\\.)?(?=\\S)", "$1quarkus.warren.");
    builder.withSources(new PropertiesConfigSource(parse(text), "properties" + ordinal, ordinal));
    return this;
  }

  /** A properties file, with its keys as they are written. */
  Sources file(String text) {
    builder.withSources(new PropertiesConfigSource(parse(text), "first.properties", 250));
    return this;
  }

  Sources yaml(String text) {
    builder.withSources(new YamlConfigSource("yaml", text));
    return this;
  }

  Sources environment(String lines) {
    builder.withSources(new EnvConfigSource(parse(lines), EnvConfigSource.ORDINAL));
    return this;
  }

  WarrenConfig start() {
    SmallRyeConfig all = builder.build();
    WarrenConfig config = all.getConfigMapping(WarrenConfig.class);
    Settings.check(all, config, KNOWN);
    return config;
  }

  Function<String, QueuePolicy> policies() {
    return Settings.forBroker(start()).policies();
  }

  private static Map<String, String> parse(String text) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties.stringPropertyNames().stream()
        .collect(Collectors.toMap(key -> key, properties::getProperty));
  }
}
