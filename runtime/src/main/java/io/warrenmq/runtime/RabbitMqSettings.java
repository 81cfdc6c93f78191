package io.warrenmq.runtime;

import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.config.BackendConfig;
import io.warrenmq.runtime.config.QueueKeys;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.rabbitmq.connection.NodeUri;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Checks the choice of back end, and turns the user's settings into the RabbitMQ back end's. */
final class RabbitMqSettings {
  private static final String BACKEND = "quarkus.warren.backend";
  private static final String URIS = "quarkus.warren.rabbitmq.uris";
  private static final String TLS = "quarkus.warren.rabbitmq.tls-configuration-name";
  private static final String NO_RATE_LIMIT =
      "is not available with quarkus.warren.backend=rabbitmq; remove it";

  private RabbitMqSettings() {}

  static void check(Config all, WarrenConfig config, BackendConfig choice) {
    ConfigErrors errors = new ConfigErrors();
    if (choice.backend() == BackendConfig.Kind.RABBITMQ) {
      check(config, choice.rabbitmq(), errors);
    } else if (choice.rabbitmq().uris().isPresent() && isDefault(all, BACKEND)) {
      // Without the back-end setting each instance would keep its own messages, and look healthy.
      errors.add(URIS, "is set, but quarkus.warren.backend is not; set it to rabbitmq or embedded");
    }
    errors.throwIfAny();
  }

  private static void check(
      WarrenConfig config, BackendConfig.RabbitMq rabbit, ConfigErrors errors) {
    checkEndpoints(rabbit, errors);
    Duration timeout = rabbit.timeout();
    if (timeout.compareTo(Duration.ofSeconds(1)) < 0
        || timeout.compareTo(Duration.ofHours(1)) > 0) {
      errors.refuse("quarkus.warren.rabbitmq.timeout", timeout, "from 1s to 1h");
    }
    config
        .defaults()
        .rateLimit()
        .ifPresent(it -> errors.add(QueueKeys.DEFAULTS + "rate-limit", NO_RATE_LIMIT));
    for (var queue : config.queues().entrySet()) {
      if (queue.getValue().rateLimit().isPresent()) {
        errors.add(QueueKeys.keyOf(queue.getKey(), "rate-limit"), NO_RATE_LIMIT);
      }
    }
  }

  /** Reads the settings again as the prod profile would, with its own file and no other's. */
  static boolean isChosenInProduction(Config running) {
    List<String> profiles = running.unwrap(SmallRyeConfig.class).getProfiles();
    var builder =
        new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .addPropertiesSources()
            .withProfile("prod");
    for (ConfigSource source : running.getConfigSources()) {
      if (profiles.stream().noneMatch(it -> source.getName().contains("application-" + it + "."))) {
        builder.withSources(source);
      }
    }
    return builder
        .build()
        .getOptionalValue(BACKEND, String.class)
        .filter(name -> name.strip().equalsIgnoreCase(BackendConfig.Kind.RABBITMQ.name()))
        .isPresent();
  }

  private static boolean isDefault(Config all, String key) {
    return all.getConfigValue(key).getSourceOrdinal() < 0;
  }

  private static void checkEndpoints(BackendConfig.RabbitMq rabbit, ConfigErrors errors) {
    if (rabbit.uris().isEmpty()) {
      errors.add(URIS, "is missing; quarkus.warren.backend=rabbitmq needs the nodes' amqp:// URIs");
      return;
    }
    List<NodeUri> endpoints = NodeUri.parse(rabbit.uris().get());
    if (rabbit.tlsConfigurationName().isPresent() && !endpoints.stream().allMatch(NodeUri::tls)) {
      errors.add(TLS, "is set, but " + URIS + " has an amqp:// URI; write amqps://");
    }
    if (endpoints.stream().map(NodeUri::virtualHost).distinct().count() > 1) {
      errors.add(URIS, "names more than one virtual host; give every URI the same");
    }
  }

  /** For settings that passed {@link #check}. */
  static RabbitSettings of(
      BackendConfig.RabbitMq rabbit, BrokerSettings shared, TlsConfigurationRegistry registry) {
    return new RabbitSettings(
        NodeUri.parse(rabbit.uris().orElseThrow()),
        tls(rabbit.tlsConfigurationName(), registry),
        rabbit.timeout(),
        ConfigProvider.getConfig()
            .getOptionalValue("quarkus.application.name", String.class)
            .orElse("warren"),
        shared.policies(),
        shared.maxMessageBytes(),
        shared.maxUnconfirmedBytes());
  }

  private static RabbitSettings.@Nullable Tls tls(
      Optional<String> name, TlsConfigurationRegistry registry) {
    Optional<TlsConfiguration> found =
        name.isEmpty() ? registry.getDefault() : registry.get(name.get());
    if (found.isEmpty() && name.isPresent()) {
      throw new WarrenException(
          "%s is %s, but no quarkus.tls.<name>.* has that name"
              .formatted(TLS, Text.quote(name.get())));
    }
    return found.map(RabbitMqSettings::tls).orElse(null);
  }

  private static RabbitSettings.Tls tls(TlsConfiguration tls) {
    boolean anyName =
        tls.isTrustAll()
            || tls.getHostnameVerificationAlgorithm().filter("NONE"::equalsIgnoreCase).isPresent();
    return new RabbitSettings.Tls(() -> context(tls), !anyName);
  }

  private static SSLContext context(TlsConfiguration tls) {
    try {
      return tls.createSSLContext();
    } catch (Exception e) {
      throw new WarrenException("The TLS configuration for RabbitMQ cannot be used: " + e, e);
    }
  }
}
