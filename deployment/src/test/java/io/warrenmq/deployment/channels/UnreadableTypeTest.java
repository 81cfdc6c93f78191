package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.quarkus.jackson.ObjectMapperCustomizer;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnreadableTypeTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .assertException(
              failure ->
                  assertThat(failure)
                      .hasMessageContaining("#shape takes the abstract type")
                      .hasMessageNotContaining("#colour"));

  @Test
  void startUpAsksACustomizedMapperWhatItCanRead() {
    fail("Start-up should have failed");
  }

  interface Shape {}

  interface Colour {}

  record Red() implements Colour {}

  @Singleton
  static class Handlers implements ObjectMapperCustomizer {
    @Override
    public void customize(ObjectMapper mapper) {
      mapper.registerModule(new SimpleModule().addAbstractTypeMapping(Colour.class, Red.class));
    }

    @Incoming("shapes")
    void shape(Shape ignored) {}

    @Incoming("colours")
    void colour(Colour ignored) {}
  }
}
