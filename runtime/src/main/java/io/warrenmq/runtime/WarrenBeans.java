package io.warrenmq.runtime;

import static java.util.Objects.requireNonNull;

import io.quarkus.arc.Unremovable;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.warrenmq.Warren;
import io.warrenmq.runtime.admin.ApiSends;
import io.warrenmq.runtime.admin.BackendWarren;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.channel.startup.StoredData;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.config.BackendConfig;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.DeclaredNames;
import io.warrenmq.runtime.embedded.AdjustableTime;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Text;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.transaction.TransactionLocator;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Assembles the back end and the API over it. Nothing is opened until one of them is asked for. */
@Singleton
public class WarrenBeans {
  private static final Logger LOG = Logger.getLogger("io.warrenmq");

  /** Static, so that an advanced clock outlives a live reload, as the delayed messages do. */
  private static final AdjustableTime DEV_TIME = new AdjustableTime();

  private final WarrenConfig config;
  private final Launch launch;
  private volatile Set<String> channelQueues = Set.of();
  private volatile @Nullable EmbeddedBackend embedded;
  private volatile Runnable forwarding = () -> {};

  WarrenBeans(WarrenConfig config, Launch launch) {
    this.config = config;
    this.launch = launch;
  }

  @Produces
  @Singleton
  @Unremovable
  Backend backend(BackendConfig choice, TlsConfigurationRegistry tls, Event<Monitor> opened) {
    Backend backend =
        switch (choice.backend()) {
          case EMBEDDED -> restrictAsInProduction(openBroker());
          case RABBITMQ -> openRabbitMq(choice.rabbitmq(), tls);
        };
    launch.atStop(backend::close);
    opened.fire(backend.monitor());
    return backend;
  }

  private Backend openRabbitMq(BackendConfig.RabbitMq rabbit, TlsConfigurationRegistry tls) {
    BrokerSettings shared = Settings.forBroker(config);
    RabbitSettings settings = RabbitMqSettings.of(rabbit, shared, tls);
    Function<Path, Backend> openStore = directory -> EmbeddedBackend.open(directory, shared);
    Optional<Migration> migration =
        DataDirectory.existingStore(config, launch)
            .map(it -> new Migration(it, openStore, "RabbitMQ", "quarkus.warren.rabbitmq"));
    if (!rabbit.forwardStored()) {
      migration.ifPresent(Migration::refuseIfMessagesAreLeft);
    } else if (migration.isEmpty()) {
      LOG.warn(
          "quarkus.warren.rabbitmq.forward-stored is set, but the data directory has no store."
              + " Check the volume and quarkus.warren.directory, or remove the setting");
    }
    Backend backend = RabbitBackend.open(settings);
    LOG.infof(
        "Warren keeps its messages on RabbitMQ at %s, in the virtual host %s",
        settings.endpoints(), Text.quote(settings.endpoints().get(0).virtualHost()));
    if (rabbit.forwardStored()) {
      forwarding = () -> migration.ifPresent(it -> it.forwardTo(backend));
    }
    return backend;
  }

  /** The broker behind the opened back end, for the listeners. */
  EmbeddedBackend embeddedBroker(Backend opened) {
    return opened instanceof EmbeddedBackend broker ? broker : requireNonNull(embedded);
  }

  private Backend restrictAsInProduction(EmbeddedBackend broker) {
    if (!launch.mode().isDevOrTest()
        || !RabbitMqSettings.isChosenInProduction(ConfigProvider.getConfig())) {
      return broker;
    }
    LOG.info(
        "The prod profile has quarkus.warren.backend=rabbitmq, so keys and groups are refused here too");
    embedded = broker;
    return new RestrictedBackend(broker);
  }

  private EmbeddedBackend openBroker() {
    Path directory = DataDirectory.choose(config, launch);
    BrokerSettings settings = Settings.forBroker(config);
    LOG.infof("Warren keeps its messages in %s", Text.oneLine(directory.toString()));
    return switch (launch.mode()) {
      case TEST -> EmbeddedBackend.open(directory, settings, new AdjustableTime());
      case DEVELOPMENT -> EmbeddedBackend.open(directory, settings, DEV_TIME);
      default -> EmbeddedBackend.open(directory, settings);
    };
  }

  @Produces
  @Singleton
  @Unremovable
  StoredData storedData(BackendConfig choice) {
    return new StoredData() {
      @Override
      public boolean exists() {
        return choice.backend() != BackendConfig.Kind.EMBEDDED
            || DataDirectory.existingStore(config, launch).isPresent();
      }

      @Override
      public void forward() {
        forwarding.run();
      }
    };
  }

  @Produces
  @ApplicationScoped
  @Unremovable
  Warren warren(
      Backend backend,
      PayloadCodec codec,
      TransactionLocator transactions,
      Telemetry telemetry,
      SendBudget budget,
      FatalError fatal) {
    ApiSends sends = new ApiSends(backend, codec, telemetry, budget.newAccount(), fatal);
    BackendWarren warren =
        new BackendWarren(backend, sends, transactions, fatal, () -> channelQueues);
    launch.atStop(warren::close);
    return warren;
  }

  /** The channels fire this event before they declare their topology. */
  void checkNames(@Observes Topology topology) {
    new DeclaredNames(config, topology).check();
    channelQueues = topology.queues();
  }
}
