package io.warrenmq.runtime.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.tls.runtime.CertificateRecorder;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.warrenmq.runtime.config.ListenersConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An endpoint binds nothing, so the rule for other addresses is tested without opening one. */
class ListenerSettingsTest {
  private static final Users NOBODY = new Users(Map.of());

  private static ListenersConfig config(Map<String, String> settings) {
    return new SmallRyeConfigBuilder()
        .addDiscoveredConverters()
        .withMapping(ListenersConfig.class)
        .withDefaultValues(settings)
        .build()
        .getConfigMapping(ListenersConfig.class);
  }

  static ListenerSettings endpoint(String setting, String value, Users users) {
    ListenersConfig config = config(Map.of("quarkus.warren.resp." + setting, value));
    return new ListenerSettings("resp", config.resp(), users, () -> new CertificateRecorder(null));
  }

  @Test
  void byDefaultBothListenersAreOffAndOnLoopback() {
    ListenersConfig config = config(Map.of());

    assertThat(List.of(config.resp(), config.amqp()))
        .map(it -> it.enabled() + " " + it.host() + ":" + it.port())
        .containsExactly("false 127.0.0.1:6381", "false 127.0.0.1:5672");
    assertThat(config.resp().dequeueWait()).isEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void anyAddressButLoopbackNeedsAPassword() {
    for (String host : List.of("0.0.0.0", "::", "192.0.2.1", "[2001:db8::1]")) {
      assertThatThrownBy(() -> endpoint("host", host, NOBODY))
          .isInstanceOf(ConfigurationException.class)
          .hasMessageContainingAll("quarkus.warren.resp.host", host, "users.<name>.password");
      assertThat(endpoint("host", host, new Users(Map.of("ada", "x"))).address.isUnresolved())
          .isFalse();
    }
    for (String host : List.of("127.0.0.1", "localhost", "::1", "127.0.0.1 ")) {
      assertThat(endpoint("host", host, NOBODY).address.getAddress().isLoopbackAddress()).isTrue();
    }
  }

  @Test
  void aSettingThatCannotWorkIsNamed() {
    Map.of(
            "port", "65536",
            "max-connections", "0",
            "handshake-timeout", "0s",
            "tls-configuration-name", "missing")
        .forEach(
            (setting, value) ->
                assertThatThrownBy(() -> endpoint(setting, value, NOBODY))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageStartingWith("quarkus.warren.resp." + setting + " is '"));
  }
}
