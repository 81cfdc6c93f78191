package io.warrenmq.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.LaunchModeBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.pkg.builditem.OutputTargetBuildItem;
import io.quarkus.runtime.LaunchMode;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.OwnedChannelsBuildItem;
import io.warrenmq.runtime.Launch;
import io.warrenmq.runtime.SendingBeans;
import io.warrenmq.runtime.WarrenBeans;
import io.warrenmq.runtime.WarrenRecorder;
import jakarta.inject.Singleton;

/** Adds the back end and the {@code Warren} API. */
class BackendProcessor {
  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("warren");
  }

  @BuildStep
  AdditionalBeanBuildItem beans() {
    return new AdditionalBeanBuildItem(WarrenBeans.class, SendingBeans.class);
  }

  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  @Consume(SettingsCheckedBuildItem.class)
  SyntheticBeanBuildItem launch(
      WarrenRecorder recorder,
      LaunchModeBuildItem launch,
      OutputTargetBuildItem output,
      ShutdownContextBuildItem shutdown) {
    LaunchMode mode = launch.getLaunchMode();
    String buildDirectory = mode.isDev() ? output.getOutputDirectory().toString() : "";
    return SyntheticBeanBuildItem.configure(Launch.class)
        .scope(Singleton.class)
        .setRuntimeInit()
        .runtimeValue(recorder.launch(mode, buildDirectory, shutdown))
        .done();
  }

  @BuildStep
  void findUse(
      OwnedChannelsBuildItem channels,
      BeanDiscoveryFinishedBuildItem beans,
      BuildProducer<BackendUsedBuildItem> used) {
    if (!channels.owned().claimed().isEmpty()
        || !InjectionPoints.of(Warren.class, beans).isEmpty()) {
      used.produce(new BackendUsedBuildItem());
    }
  }

  /** A locked or damaged store should stop the start, not the first request. */
  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  @Consume(SyntheticBeansRuntimeInitBuildItem.class)
  @Produce(ServiceStartBuildItem.class)
  void openForTheApi(WarrenRecorder recorder, BeanDiscoveryFinishedBuildItem beans) {
    if (!InjectionPoints.of(Warren.class, beans).isEmpty()) {
      recorder.openBackend();
    }
  }
}
