package io.warrenmq.runtime.config;

import static io.smallrye.config.ConfigMappings.ConfigClass.configClass;
import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.ConfigMappings;
import org.junit.jupiter.api.Test;

class QueueKeysTest {
  @Test
  void itKnowsEverySettingOfAQueue() {
    assertThat(ConfigMappings.getProperties(configClass(QueueConfig.class, "")).keySet())
        .containsExactlyInAnyOrderElementsOf(QueueKeys.SETTINGS);
  }
}
