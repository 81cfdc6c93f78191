package io.warrenmq.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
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
import io.warrenmq.runtime.Launch;
import io.warrenmq.runtime.Listeners;
import io.warrenmq.runtime.SendingBeans;
import io.warrenmq.runtime.WarrenBeans;
import io.warrenmq.runtime.WarrenRecorder;
import jakarta.inject.Singleton;

/** Adds the back end, the {@code Warren} API, and the listeners, which are enabled at run time. */
class BackendProcessor {
  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("warren");
  }

  @BuildStep
  AdditionalBeanBuildItem beans() {
    return new AdditionalBeanBuildItem(WarrenBeans.class, SendingBeans.class, Listeners.class);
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
