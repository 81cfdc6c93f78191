package io.warrenmq.deployment;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.telemetry.Tracing;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application without the extensions for health, metrics and tracing. */
class UnobservedTest {
  @RegisterExtension static final QuarkusUnitTest APP = app("");

  @Singleton
  static class Orders {
    final CompletableFuture<Map<String, Object>> headers = new CompletableFuture<>();

    @Incoming("orders")
    void handle(String order, IncomingMetadata metadata) {
      headers.complete(metadata.getHeaders());
    }
  }

  @Inject
  @Channel("orders")
  Emitter<String> emitter;

  @Inject Orders orders;
  @Inject Telemetry telemetry;
  @Inject BeanManager beans;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io.smallrye.health.SmallRyeHealthReporter",
        "io.micrometer.core.instrument.MeterRegistry",
        "io.opentelemetry.sdk.OpenTelemetrySdk"
      })
  void warrenPullsNoneOfThemIn(String type) {
    assertThatThrownBy(() -> Class.forName(type)).isInstanceOf(ClassNotFoundException.class);
  }

  @Test
  void nothingListensAndAMessageCarriesNothingMore() throws Exception {
    emitter.send("order");

    assertThat(orders.headers.get(1, TimeUnit.MINUTES)).isEmpty();
    assertThat(telemetry).isEqualTo(new Telemetry(Tracing.OFF, Telemetry.Refusals.UNCOUNTED));
    assertThat(beans.getBeans(Object.class, Any.Literal.INSTANCE))
        .noneMatch(bean -> bean.getBeanClass().getPackageName().endsWith(".observe"));
  }
}
