package io.warrenmq.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProductionBackendTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      %prod.           | RabbitMQ            | true
      %staging,prod.   | rabbitmq            | true
      %prod.           | ${UNSET:rabbitmq}   | true
      ''               | rabbitmq            | true
      %prod.           | ${UNSET}            | false
      %prod.           | embedded            | false
      %staging.        | rabbitmq            | false
      """)
  void theProdProfilesChoiceIsSeenFromATest(String prefix, String value, boolean chosen) {
    var common = Map.of(prefix + "quarkus.warren.backend", value);
    var forTests = Map.of("quarkus.warren.backend", "embedded");
    var running =
        new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .withProfile("test")
            .withSources(
                new PropertiesConfigSource(common, "application.properties", 250),
                new PropertiesConfigSource(forTests, "application-test.properties", 251))
            .build();

    assertThat(RabbitMqSettings.isChosenInProduction(running)).isEqualTo(chosen);
  }
}
