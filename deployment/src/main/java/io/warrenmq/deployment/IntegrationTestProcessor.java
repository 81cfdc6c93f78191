package io.warrenmq.deployment;

import io.quarkus.deployment.IsTest;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.DevServicesResultBuildItem;
import io.quarkus.deployment.builditem.DevServicesSharedNetworkBuildItem;
import io.quarkus.deployment.pkg.builditem.OutputTargetBuildItem;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.SmallRyeConfig;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Gives each launch of a {@code @QuarkusIntegrationTest} a fresh data directory. The packaged
 * application runs in production mode and cannot tell that it is under test, but Quarkus first runs
 * a test build and passes it the settings of that build's Dev Services.
 */
class IntegrationTestProcessor {
  private static final String KEY = "quarkus.warren.directory";

  @BuildStep(onlyIf = IsTest.class)
  void freshDirectory(
      OutputTargetBuildItem output,
      List<DevServicesSharedNetworkBuildItem> networks,
      BuildProducer<DevServicesResultBuildItem> services) {
    ConfigValue own = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class).getConfigValue(KEY);
    // The packaged application does not see a value under %test.
    if (own.getRawValue() != null && !"test".equals(own.getProfile())) {
      return;
    }
    // A build with no output directory, as under Arquillian, packages nothing.
    if (output.getOutputDirectory() == null) {
      return;
    }
    String name = "warren-test-" + UUID.randomUUID();
    boolean inContainer =
        networks.stream().anyMatch(network -> network.getSource().equals("io.quarkus.test.junit"));
    String directory =
        inContainer
            ? "/tmp/" + name
            : output.getOutputDirectory().resolve(name).toAbsolutePath().toString();
    services.produce(
        DevServicesResultBuildItem.discovered()
            .feature("warren")
            .config(Map.of(KEY, directory))
            .build());
  }
}
