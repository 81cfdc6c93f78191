package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KubernetesOnRabbitMqTest {
  @RegisterExtension
  static final QuarkusProdModeTest APP =
      KubernetesTest.app()
          .overrideConfigKey("quarkus.kubernetes.replicas", "3")
          .overrideConfigKey("quarkus.kubernetes.env.vars.quarkus-warren-backend", "rabbitmq");

  @ProdBuildResults ProdModeTestResults results;

  @Test
  void aManifestThatChoosesRabbitMqMayHaveManyReplicas() {
    assertThat(results.getBuildDir().resolve("kubernetes/kubernetes.yml"))
        .content()
        .contains("replicas: 3", "QUARKUS_WARREN_BACKEND");
  }
}
