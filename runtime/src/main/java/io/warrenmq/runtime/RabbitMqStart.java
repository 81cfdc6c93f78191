package io.warrenmq.runtime;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.broker.Broker;
import io.warrenmq.runtime.broker.Parcel;
import io.warrenmq.runtime.broker.records.History;
import io.warrenmq.runtime.rabbitmq.Death;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import io.warrenmq.runtime.rabbitmq.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.StoredMessage;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Opens the RabbitMQ back end, and leaves no message behind in the embedded broker's store. */
final class RabbitMqStart {
  private static final Logger LOG = Logger.getLogger("io.warrenmq");

  private RabbitMqStart() {}

  private static RabbitBackend open(RabbitSettings settings) {
    RabbitBackend backend = RabbitBackend.open(settings);
    LOG.infof(
        "Warren keeps its messages on RabbitMQ at %s, in the virtual host %s",
        settings.endpoints(), Text.quote(settings.endpoints().get(0).virtualHost()));
    return backend;
  }

  /** For an application whose data directory has no store, perhaps for a volume that is missing. */
  static RabbitBackend openFresh(boolean forward, RabbitSettings settings) {
    if (forward) {
      LOG.warn(
          "quarkus.warren.rabbitmq.forward-stored is set, but the data directory has no store."
              + " Check the volume and quarkus.warren.directory, or remove the setting");
    }
    return open(settings);
  }

  /** For an application that has run on the embedded broker, in that directory. */
  static RabbitBackend openAfter(
      Path directory, Function<Path, Broker> store, boolean forward, RabbitSettings settings) {
    if (!forward) {
      try (Broker broker = store.apply(directory)) {
        if (!broker.handOver().join().isEmpty()) {
          throw new WarrenException(
              ("The data directory %s still holds messages, which RabbitMQ would never deliver. Set"
                      + " quarkus.warren.rabbitmq.forward-stored=true to send them on, or delete the"
                      + " directory to give them up")
                  .formatted(Text.quote(directory.toString())));
        }
      }
      return open(settings);
    }
    RabbitBackend backend = open(settings);
    backend.afterDeclaring(
        () -> {
          try (Broker broker = store.apply(directory)) {
            forwardAll(broker, backend);
          }
        });
    return backend;
  }

  private static void forwardAll(Broker broker, RabbitBackend backend) {
    long forwarded = 0;
    long stripped = 0;
    for (List<Parcel> page = broker.handOver().join();
        !page.isEmpty();
        page = broker.handOver().join()) {
      try {
        CompletableFuture.allOf(
                page.stream()
                    .map(parcel -> forward(parcel, backend))
                    .toArray(CompletableFuture[]::new))
            .join();
      } catch (CompletionException e) {
        throw new WarrenException(
            "A stored message of the %s was not forwarded. What is left stays in the data directory for the next start: %s"
                .formatted(page.get(0).destination(), describe(e.getCause())),
            e.getCause());
      }
      forwarded += page.size();
      stripped += page.stream().filter(RabbitMqStart::hasKeyOrGroup).count();
    }
    LOG.infof("Forwarded %d stored messages to RabbitMQ; the data directory is empty", forwarded);
    if (stripped > 0) {
      LOG.warnf("%d of them had a key or a group, which they do not have on RabbitMQ", stripped);
    }
  }

  private static String describe(@Nullable Throwable failure) {
    return failure instanceof TimeoutException
        ? "RabbitMQ did not confirm it within quarkus.warren.rabbitmq.timeout"
        : String.valueOf(failure);
  }

  private static boolean hasKeyOrGroup(Parcel parcel) {
    OutgoingMetadata metadata = parcel.body().cover().envelope().metadata();
    return metadata.getKey().isPresent() || metadata.getGroup().isPresent();
  }

  private static CompletableFuture<Void> forward(Parcel parcel, RabbitBackend backend) {
    History history = parcel.body().history();
    Envelope envelope = parcel.body().envelope();
    Destination origin = parcel.origin();
    Death death =
        origin == null
            ? null
            : history.deaths().stream()
                .findFirst()
                .map(last -> new Death(origin, last.reason().label(), last.attempts()))
                .orElse(null);
    var message =
        new StoredMessage(
            parcel.destination(),
            parcel.body().id(),
            envelope,
            parcel.dueAt(),
            parcel.attempts(),
            history.lastFailure(),
            death);
    return backend.adopt(message).thenCompose(confirmed -> parcel.drop().get());
  }
}
