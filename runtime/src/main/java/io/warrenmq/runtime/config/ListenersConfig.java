package io.warrenmq.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The listeners that open the queues to other programs. */
@ConfigMapping(prefix = "quarkus.warren")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface ListenersConfig {
  /** The listener for RESP, the protocol of Redis clients. */
  Resp resp();

  /** The listener for AMQP 0-9-1, the protocol of RabbitMQ clients. */
  Amqp amqp();

  /** Who may connect to a listener. Once there is a user, every client must log in. */
  @ConfigDocMapKey("user-name")
  Map<String, User> users();

  /** What every listener has. */
  interface Common {
    /** Whether to listen. */
    @WithDefault("false")
    boolean enabled();

    /** The address to listen on. One that is not a loopback address needs a user. */
    @WithDefault("127.0.0.1")
    String host();

    /** The port to listen on. */
    int port();

    /** The TLS registry's configuration to use. With one, the listener speaks only TLS. */
    Optional<String> tlsConfigurationName();

    /** The maximum number of open connections. Further ones are refused. */
    @WithDefault("4096")
    int maxConnections();

    /** How long a client has to set up TLS and log in. */
    @WithDefault("10s")
    @WithConverter(DurationSetting.class)
    Duration handshakeTimeout();
  }

  /** The RESP listener. */
  interface Resp extends Common {
    /** The port to listen on. With 0 a free one is chosen, and logged. */
    @Override
    @WithDefault("6381")
    int port();

    /** How long a {@code DEQUEUE} with no option waits for a message. */
    @WithDefault("1s")
    @WithConverter(DurationSetting.class)
    Duration dequeueWait();
  }

  /** The AMQP listener. */
  interface Amqp extends Common {
    /** The port to listen on. With 0 a free one is chosen, and logged. */
    @Override
    @WithDefault("5672")
    int port();

    /** A header that delays a message on any exchange, by its value in milliseconds. */
    Optional<String> delayHeader();
  }

  /** One user of the listeners. */
  interface User {
    /** The user's password. */
    String password();
  }
}
