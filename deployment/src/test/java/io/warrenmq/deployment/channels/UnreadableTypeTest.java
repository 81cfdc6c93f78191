package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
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
                      .hasMessageContainingAll("#order would never get", "$Order.isPaid")
                      .hasMessageNotContainingAny("#colour", "isSent", "isNew"));

  @Test
  void startUpAsksACustomizedMapperWhatItCanRead() {
    fail("Start-up should have failed");
  }

  interface Shape {}

  interface Colour {}

  record Red() implements Colour {}

  static final class Order {
    private final boolean isPaid;
    private final boolean isSent;
    private final boolean isNew;

    Order(boolean isPaid, @JsonProperty("isSent") boolean isSent, boolean isNew) {
      this.isPaid = isPaid;
      this.isSent = isSent;
      this.isNew = isNew;
    }

    public boolean isPaid() {
      return isPaid;
    }

    @JsonProperty("isSent")
    public boolean isSent() {
      return isSent;
    }

    @JsonIgnore
    public boolean isNew() {
      return isNew;
    }
  }

  @Singleton
  static class Handlers implements ObjectMapperCustomizer {
    @Override
    public void customize(ObjectMapper mapper) {
      mapper.registerModule(new SimpleModule().addAbstractTypeMapping(Colour.class, Red.class));
    }

    @Incoming("shapes")
    void shape(Shape ignored) {}

    @Incoming("orders")
    void order(Order ignored) {}

    @Incoming("colours")
    void colour(Colour ignored) {}
  }
}
