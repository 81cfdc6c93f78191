package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusProdModeTest;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KubernetesTest {
  @RegisterExtension
  static final QuarkusProdModeTest APP =
      app()
          .assertBuildException(
              failure ->
                  assertThat(failure)
                      .hasMessageContainingAll(
                          "in kubernetes.yml the Deployment \"shop\"",
                          "mounts no persistent volume",
                          "quarkus.kubernetes.strategy=Recreate"));

  static QuarkusProdModeTest app() {
    return new QuarkusProdModeTest()
        .withApplicationRoot(jar -> jar.addClass(Handler.class))
        .setApplicationName("shop")
        .setApplicationVersion("1")
        .setForcedDependencies(
            List.of(Dependency.of("io.quarkus", "quarkus-kubernetes", Version.getVersion())));
  }

  @ApplicationScoped
  static class Handler {
    @Incoming("tasks")
    void handle(String payload) {}
  }

  @Test
  void theManifestThatQuarkusWritesByDefaultFailsTheBuild() {
    throw new AssertionError("It was built");
  }
}
