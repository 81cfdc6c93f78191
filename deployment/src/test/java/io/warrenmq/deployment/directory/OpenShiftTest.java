package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OpenShiftTest {
  @RegisterExtension
  static final QuarkusProdModeTest APP =
      KubernetesTest.app()
          .overrideConfigKey("quarkus.kubernetes.deployment-target", "openshift")
          .overrideConfigKey("quarkus.openshift.deployment-kind", "StatefulSet")
          .overrideConfigKey("quarkus.openshift.pvc-volumes.warren.claim-name", "shop-warren")
          .overrideConfigKey("quarkus.openshift.mounts.warren.path", "/var/lib/warren")
          .overrideConfigKey("%prod.quarkus.warren.directory", "/var/lib/warren/data");

  @ProdBuildResults ProdModeTestResults results;

  @Test
  void theSettingsThatTheCheckNamesPass() {
    assertThat(results.getBuildDir().resolve("kubernetes/openshift.yml"))
        .content()
        .contains("kind: StatefulSet", "claimName: shop-warren", "mountPath: /var/lib/warren");
  }
}
