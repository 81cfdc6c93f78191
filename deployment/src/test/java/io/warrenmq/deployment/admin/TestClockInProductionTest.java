package io.warrenmq.deployment.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import io.warrenmq.TestClock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TestClockInProductionTest {
  @RegisterExtension
  static final QuarkusProdModeTest APP =
      new QuarkusProdModeTest()
          .withApplicationRoot(jar -> jar.addClass(TimeMachine.class))
          .assertBuildException(
              failure ->
                  assertThat(failure)
                      .hasMessageContainingAll("only in test and dev mode", "TimeMachine#clock"));

  @ApplicationScoped
  static class TimeMachine {
    @Inject TestClock clock;
  }

  @Test
  void theBuildFailsAndNamesTheInjectionPoint() {
    throw new AssertionError("It was built");
  }
}
