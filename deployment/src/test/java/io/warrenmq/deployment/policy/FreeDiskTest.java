package io.warrenmq.deployment.policy;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.BrokerFullException;
import io.warrenmq.deployment.support.FrozenApp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FreeDiskTest extends FrozenApp {
  @RegisterExtension static final QuarkusUnitTest APP = app("min-free-disk=1P");

  @Test
  void withLessFreeDiskThanAskedForTheApplicationStartsAndSendsAreRefused() {
    assertThatThrownBy(() -> done(warren.queue("tasks").send("x")))
        .isInstanceOf(BrokerFullException.class)
        .hasMessageContaining("disk");
  }
}
