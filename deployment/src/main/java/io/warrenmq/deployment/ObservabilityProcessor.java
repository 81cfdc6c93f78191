package io.warrenmq.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Adds health, metrics and tracing if the application has their extensions. The beans are given by
 * name, since their classes cannot be loaded without those extensions.
 */
class ObservabilityProcessor {
  private static final String OBSERVE = "io.warrenmq.runtime.observe.";

  @BuildStep
  void health(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
    if (capabilities.isPresent(Capability.SMALLRYE_HEALTH)
        && isOn("quarkus.smallrye-health.extensions.enabled")) {
      beans.produce(AdditionalBeanBuildItem.unremovableOf(OBSERVE + "WarrenHealth"));
    }
  }

  @BuildStep
  void metrics(
      Optional<MetricsCapabilityBuildItem> metrics, BuildProducer<AdditionalBeanBuildItem> beans) {
    if (metrics.filter(it -> it.metricsSupported(MetricsFactory.MICROMETER)).isPresent()) {
      beans.produce(
          new AdditionalBeanBuildItem(OBSERVE + "WarrenMetrics", OBSERVE + "RefusalCounters"));
    }
  }

  @BuildStep
  void tracing(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
    if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)
        && isOn("quarkus.otel.instrument.messaging")) {
      beans.produce(new AdditionalBeanBuildItem(OBSERVE + "WarrenTracing"));
    }
  }

  /** Another extension's switch, which is on unless it is set. */
  private static boolean isOn(String key) {
    return ConfigProvider.getConfig().getOptionalValue(key, Boolean.class).orElse(true);
  }
}
