package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.Warren;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailedStartTest {
  private static final String DIRECTORY = "target/failed-start";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(Doomed.class))
          .overrideConfigKey("quarkus.warren.directory", DIRECTORY)
          .assertException(
              failure -> {
                assertThat(failure).hasStackTraceContaining("cannot start");
                assertThat(Path.of(DIRECTORY)).isNotEmptyDirectory();
                EmbeddedBackend.open(Path.of(DIRECTORY), BrokerSettings.defaults()).close();
              });

  @ApplicationScoped
  static class Doomed {
    void start(@Observes StartupEvent event, Warren warren) {
      throw new IllegalStateException("cannot start");
    }
  }

  @Test
  void aStartThatFailsLetsGoOfTheDirectory() {
    throw new AssertionError("It started");
  }
}
