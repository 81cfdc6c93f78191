package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.Warren;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnusedTest {
  private static final String DIRECTORY = "target/never-opened";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withEmptyApplication()
          .overrideConfigKey("quarkus.warren.directory", DIRECTORY);

  @Test
  void anApplicationWithNoChannelAndNoUseOfTheApiOpensNothing() {
    assertThat(Arc.container().instance(Warren.class).isAvailable())
        .as("for a look-up at run time")
        .isTrue();
    assertThat(Path.of(DIRECTORY)).doesNotExist();
  }
}
