package io.warrenmq.runtime.observe;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Topology;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds the back end's meters once it is open and the application's registries are set up. */
@Singleton
public class WarrenMetrics {
  private final Provider<MeterRegistry> registry;
  private @Nullable Monitor monitor;
  private Set<String> declaredQueues = Set.of();
  private boolean started;

  /** A strong reference, since Micrometer holds the objects behind its meters only weakly. */
  private @Nullable BackendMeters meters;

  WarrenMetrics(Provider<MeterRegistry> registry) {
    this.registry = registry;
  }

  /** Observed rather than injected, so that metrics never open a store. */
  synchronized void opened(@Observes Monitor opened) {
    monitor = opened;
    bindWhenReady();
  }

  synchronized void declared(@Observes Topology topology) {
    declaredQueues = topology.queues();
  }

  /** After the channels have declared their queues. */
  synchronized void started(@Observes StartupEvent event) {
    started = true;
    bindWhenReady();
  }

  private void bindWhenReady() {
    if (started && monitor != null && meters == null) {
      meters = new BackendMeters(registry.get(), monitor, declaredQueues);
      meters.bind();
    }
  }
}
