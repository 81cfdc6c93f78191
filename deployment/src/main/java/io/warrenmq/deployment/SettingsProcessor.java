package io.warrenmq.deployment;

import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.ConfigurationBuildItem;
import io.smallrye.config.ConfigMappings;
import io.warrenmq.runtime.WarrenRecorder;
import java.util.ArrayList;
import java.util.stream.Collectors;

/** Has the settings checked at each start, against the keys of every config mapping. */
class SettingsProcessor {
  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  @Produce(SettingsCheckedBuildItem.class)
  void check(WarrenRecorder recorder, ConfigurationBuildItem configuration) {
    recorder.checkSettings(
        configuration.getReadResult().getAllMappings().stream()
            .filter(mapping -> mapping.getPrefix().startsWith("quarkus.warren"))
            .flatMap(mapping -> ConfigMappings.getProperties(mapping).keySet().stream())
            .sorted()
            .collect(Collectors.toCollection(ArrayList::new)));
  }
}
