package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KubernetesVolumeTest {
  @RegisterExtension
  static final QuarkusProdModeTest APP =
      KubernetesTest.app()
          .overrideConfigKey("quarkus.kubernetes.strategy", "Recreate")
          .overrideConfigKey("quarkus.kubernetes.pvc-volumes.warren.claim-name", "shop-warren")
          .overrideConfigKey("quarkus.kubernetes.mounts.warren.path", "/var/lib/warren")
          .overrideConfigKey("quarkus.kubernetes.security-context.fs-group", "185")
          .overrideConfigKey(
              "quarkus.kubernetes.security-context.fs-group-change-policy", "OnRootMismatch")
          .overrideConfigKey("%prod.quarkus.warren.directory", "/var/lib/warren/data");

  @ProdBuildResults ProdModeTestResults results;

  @Test
  void theSettingsThatTheManualGivesPass() {
    assertThat(results.getBuildDir().resolve("kubernetes/kubernetes.yml"))
        .content()
        .contains("Recreate", "shop-warren", "fsGroup: 185", "OnRootMismatch");
  }
}
