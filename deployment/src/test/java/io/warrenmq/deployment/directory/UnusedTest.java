package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.Warren;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnusedTest {
  private static final String DIRECTORY = "target/never-opened";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(Echo.class))
          .overrideConfigKey("quarkus.warren.in-memory-channels", "*")
          .overrideConfigKey("quarkus.warren.directory", DIRECTORY);

  @Inject Echo echo;

  @Singleton
  static class Echo {
    @Inject
    @Channel("local")
    MutinyEmitter<String> local;

    volatile String heard = "";

    @Incoming("local")
    void hear(String text) {
      heard = text;
    }
  }

  @Test
  void anApplicationWithAllChannelsInMemoryAndNoUseOfTheApiOpensNothing() {
    echo.local.sendAndAwait("at once");

    assertThat(echo.heard).isEqualTo("at once");
    assertThat(Arc.container().instance(Warren.class).isAvailable())
        .as("for a look-up at run time")
        .isTrue();
    assertThat(Path.of(DIRECTORY)).doesNotExist();
  }
}
