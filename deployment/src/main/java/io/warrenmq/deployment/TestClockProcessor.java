package io.warrenmq.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.BeanRegistrationPhaseBuildItem.BeanConfiguratorBuildItem;
import io.quarkus.deployment.IsProduction;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.warrenmq.TestClock;
import io.warrenmq.runtime.TestClockBean;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.util.List;

/** Offers the test clock in test and dev mode, and keeps it out of production. */
class TestClockProcessor {
  @BuildStep(onlyIfNot = IsProduction.class)
  AdditionalBeanBuildItem bean() {
    return new AdditionalBeanBuildItem(TestClockBean.class);
  }

  /** Runs before ArC resolves injection points, whose own error would not say why. */
  @BuildStep(onlyIf = IsProduction.class)
  @Produce(BeanConfiguratorBuildItem.class)
  void refuseInProduction(BeanDiscoveryFinishedBuildItem beans) {
    List<String> points = InjectionPoints.of(TestClock.class, beans);
    if (!points.isEmpty()) {
      throw new DeploymentException(
          ("TestClock exists only in test and dev mode, but is injected at %s. Move that code to"
                  + " src/test, or mark its bean @IfBuildProfile(\"dev\")")
              .formatted(String.join(" and ", points)));
    }
  }
}
