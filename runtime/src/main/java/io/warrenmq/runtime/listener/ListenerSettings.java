package io.warrenmq.runtime.listener;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.warrenmq.runtime.config.ListenersConfig;
import io.warrenmq.runtime.support.Text;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One listener's validated settings. No address is bound without passing these checks. */
public final class ListenerSettings {
  private static final int MAX_PORT = 65_535;
  private static final Duration MAX_HANDSHAKE = Duration.ofHours(1);

  final String name;
  final Users users;
  final InetSocketAddress address;
  final int maxConnections;
  final Duration handshakeTimeout;
  final @Nullable Tls tls;

  /** {@code name} is the protocol's section of the settings, such as {@code amqp}. */
  public ListenerSettings(
      String name,
      ListenersConfig.Common config,
      Users users,
      Supplier<TlsConfigurationRegistry> registry) {
    this.name = name;
    this.users = users;
    if (config.port() < 0 || config.port() > MAX_PORT) {
      throw refuse("port", config.port(), "it must be from 0 to " + MAX_PORT);
    }
    address = new InetSocketAddress(resolve(config.host()), config.port());
    if (users.isEmpty() && !address.getAddress().isLoopbackAddress()) {
      throw refuse(
          "host",
          config.host(),
          "other machines can reach that, so set quarkus.warren.users.<name>.password");
    }
    maxConnections = config.maxConnections();
    if (maxConnections < 1) {
      throw refuse("max-connections", maxConnections, "it must be at least 1");
    }
    handshakeTimeout = config.handshakeTimeout();
    if (handshakeTimeout.compareTo(Duration.ofMillis(1)) < 0
        || handshakeTimeout.compareTo(MAX_HANDSHAKE) > 0) {
      throw refuse("handshake-timeout", handshakeTimeout, "it must be from 1ms to 1h");
    }
    tls = config.tlsConfigurationName().map(it -> findTls(registry.get(), it)).orElse(null);
  }

  private InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host.strip());
    } catch (UnknownHostException e) {
      throw refuse("host", host, "no address has that name");
    }
  }

  private Tls findTls(TlsConfigurationRegistry registry, String tlsName) {
    return registry
        .get(tlsName)
        .filter(found -> found.getKeyStore() != null)
        .map(Tls::new)
        .orElseThrow(
            () ->
                refuse(
                    "tls-configuration-name",
                    tlsName,
                    "there is no quarkus.tls.%s.key-store".formatted(Text.oneLine(tlsName))));
  }

  private ConfigurationException refuse(String setting, Object value, String reason) {
    String key = key(setting);
    return new ConfigurationException(
        "%s is %s; %s".formatted(key, Text.quote(value.toString()), reason), Set.of(key));
  }

  String key(String setting) {
    return "quarkus.warren." + name + "." + setting;
  }

  @Override
  public String toString() {
    return name.toUpperCase(Locale.ROOT);
  }
}
