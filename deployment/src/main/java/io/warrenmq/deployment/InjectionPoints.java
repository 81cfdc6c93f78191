package io.warrenmq.deployment;

import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.processor.InjectionPointInfo;
import io.warrenmq.runtime.WarrenBeans;
import java.util.List;
import org.jboss.jandex.DotName;

final class InjectionPoints {
  private static final String OWN_PACKAGES = WarrenBeans.class.getPackageName() + ".";

  private InjectionPoints() {}

  /** Where the application injects the type, directly or through an {@code Instance}. */
  static List<String> of(Class<?> type, BeanDiscoveryFinishedBuildItem beans) {
    DotName name = DotName.createSimple(type);
    return beans.getInjectionPoints().stream()
        .filter(point -> point.getRequiredType().name().equals(name))
        .map(InjectionPointInfo::getTargetInfo)
        .filter(target -> !target.contains(OWN_PACKAGES))
        .sorted()
        .toList();
  }
}
