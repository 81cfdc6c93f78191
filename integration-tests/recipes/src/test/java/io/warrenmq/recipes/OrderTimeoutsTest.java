package io.warrenmq.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.warrenmq.TestClock;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class OrderTimeoutsTest {
  @Inject TestClock clock;
  @Inject OrderTimeouts timeouts;
  @Inject RecordingShop shop;

  @BeforeEach
  void startAfresh() {
    clock.reset();
    clock.freeze();
    shop.calls.clear();
  }

  @Test
  void onlyTheUnpaidOrderIsClosedAfterThirtyMinutes() {
    timeouts.placed("paid").await().indefinitely();
    timeouts.placed("unpaid").await().indefinitely();

    clock.advance(Duration.ofMinutes(10));
    timeouts.paid("paid").await().indefinitely();
    assertThat(shop.calls).isEmpty();

    clock.advance(Duration.ofMinutes(20));
    assertThat(shop.calls).containsExactly("close unpaid");
  }
}
