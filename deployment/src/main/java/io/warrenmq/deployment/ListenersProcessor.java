package io.warrenmq.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.warrenmq.runtime.Listeners;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;

/** Adds the protocol listeners. Whether they listen is decided at run time. */
class ListenersProcessor {
  @BuildStep
  AdditionalBeanBuildItem bean() {
    return new AdditionalBeanBuildItem(Listeners.class);
  }

  /** An application with a listener and no channel stores messages too. */
  @BuildStep
  void findUse(BuildProducer<BackendUsedBuildItem> used) {
    if (Stream.of("quarkus.warren.resp.enabled", "quarkus.warren.amqp.enabled")
        .anyMatch(
            key -> ConfigProvider.getConfig().getOptionalValue(key, Boolean.class).orElse(false))) {
      used.produce(new BackendUsedBuildItem());
    }
  }
}
