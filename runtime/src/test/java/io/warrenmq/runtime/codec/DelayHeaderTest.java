package io.warrenmq.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.InvalidValueException;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DelayHeaderTest {
  private static OutgoingMetadata.Builder everythingElse() {
    return OutgoingMetadata.builder()
        .withHeader("tenant", "a")
        .withTtl(Duration.ofHours(1))
        .withRoutingKey("route")
        .withContentType("text/plain")
        .withCorrelationId("call")
        .withPriority(3)
        .withKey("key", OnDuplicate.REPLACE)
        .withGroup("group");
  }

  @Test
  void theHeaderBecomesTheDelayAndAllElseStays() {
    assertThat(DelayHeader.X_DELAY.applyTo(everythingElse().withHeader("x-delay", "250").build()))
        .usingRecursiveComparison()
        .isEqualTo(
            everythingElse()
                .withHeader("x-delay", -250L)
                .withDelay(Duration.ofMillis(250))
                .build());
  }

  @Test
  void aSecondDelayIsRefusedButOneThatHasPassedIsNot() {
    OutgoingMetadata.Builder delayed = OutgoingMetadata.builder().withDelay(Duration.ofHours(1));
    assertThatThrownBy(() -> DelayHeader.X_DELAY.applyTo(delayed.withHeader("x-delay", 1).build()))
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContaining("x-delay");
    assertThat(DelayHeader.X_DELAY.applyTo(delayed.withHeader("x-delay", -1).build()).getDelay())
        .contains(Duration.ofHours(1));
  }
}
