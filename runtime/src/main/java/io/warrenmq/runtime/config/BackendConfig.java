package io.warrenmq.runtime.config;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.Converter;

/** Which back end keeps the messages. */
@ConfigMapping(prefix = "quarkus.warren")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface BackendConfig {
  /** Where messages are kept: in this process on its own disk, or on a RabbitMQ cluster. */
  @WithDefault("embedded")
  @WithConverter(KindConverter.class)
  Kind backend();

  /** The RabbitMQ back end. */
  RabbitMq rabbitmq();

  /** The back ends. */
  enum Kind {
    EMBEDDED,
    RABBITMQ
  }

  /** Ignores letter case. The stock converter would read RabbitMQ as rabbit-mq. */
  final class KindConverter implements Converter<Kind> {
    private static final long serialVersionUID = 1L;

    @Override
    public Kind convert(String text) {
      return Stream.of(Kind.values())
          .filter(kind -> kind.name().equalsIgnoreCase(text.strip()))
          .findFirst()
          .orElseThrow(() -> new IllegalArgumentException("It must be embedded or rabbitmq"));
    }
  }

  /** The RabbitMQ back end. */
  interface RabbitMq {
    /**
     * The nodes of the cluster, each as {@code amqp://user:password@host:port/vhost}, or with
     * {@code amqps} for TLS.
     */
    Optional<List<String>> uris();

    /** The configuration in the Quarkus TLS registry for {@code amqps}, if not the default one. */
    Optional<String> tlsConfigurationName();

    /**
     * How long start-up, a send or another call waits for a RabbitMQ that is unreachable or
     * blocked, before it fails. It is also the heartbeat.
     */
    @WithDefault("10s")
    @WithConverter(DurationSetting.class)
    Duration timeout();

    /**
     * Whether to send the messages in the data directory on to RabbitMQ at start-up. Without it,
     * start-up fails while there are any.
     */
    @WithDefault("false")
    boolean forwardStored();
  }
}
