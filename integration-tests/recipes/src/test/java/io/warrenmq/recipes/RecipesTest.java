package io.warrenmq.recipes;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.junit.QuarkusTest;
import io.warrenmq.QueueStats;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class RecipesTest {
  @Inject TestClock clock;
  @Inject Warren warren;
  @Inject RecordingShop shop;
  @Inject Reminders reminders;
  @Inject SearchIndex index;
  @Inject PriceImport priceImport;
  @Inject Checkout checkout;

  @BeforeEach
  void startAfresh() {
    clock.reset();
    clock.freeze();
    shop.calls.clear();
    shop.imports.set(0);
  }

  @Test
  void aMovedAppointmentIsRemindedOfOnceADayBeforeItsNewTime() {
    reminders.bookedOrMoved("dentist", clock.now().plus(ofDays(3))).await().indefinitely();
    reminders.bookedOrMoved("dentist", clock.now().plus(ofDays(5))).await().indefinitely();

    clock.advance(ofDays(4).minusMillis(1));
    assertThat(shop.calls).isEmpty();
    clock.advance(ofMillis(1));
    assertThat(shop.calls).containsExactly("remind dentist");
  }

  @Test
  void aRunOfEditsIsIndexedOnceTenSecondsAfterTheLast() {
    for (int edit = 0; edit < 5; edit++) {
      index.edited("lamp").await().indefinitely();
      clock.advance(ofSeconds(9));
    }
    assertThat(shop.calls).isEmpty();

    clock.advance(ofSeconds(1));
    assertThat(shop.calls).containsExactly("reindex lamp");
  }

  @Test
  void theImportRunsOnceAnHourThroughRestartsAndFailures() {
    priceImport.start(new StartupEvent());
    clock.advance(ofMinutes(30));
    priceImport.start(new StartupEvent());

    for (int hour = 1; hour <= 3; hour++) {
      clock.advance(ofMinutes(30));
      assertThat(shop.imports).hasValue(hour);
      clock.advance(ofMinutes(30));
      assertThat(shop.imports).hasValue(hour);
    }
  }

  @Test
  void aPurchaseShipsOnlyAfterASlowCommit() {
    QuarkusTransaction.begin();
    checkout.buy(purchase("lamp"));
    clock.advance(ofMinutes(1));
    assertThat(shop.calls).isEmpty();

    QuarkusTransaction.commit();
    clock.advance(Duration.ZERO);
    assertThat(shop.calls).containsExactly("ship lamp");
  }

  @Test
  void aRollbackTakesTheMessageBack() {
    warren.queue("shipping").pause().await().indefinitely();
    QuarkusTransaction.begin();
    checkout.buy(purchase("lamp"));
    QuarkusTransaction.rollback();

    QueueStats shipping = warren.queue("shipping").stats().await().indefinitely();
    warren.queue("shipping").resume().await().indefinitely();
    assertThat(shipping.ready() + shipping.delayed() + shipping.inFlight()).isZero();
  }

  private static Purchase purchase(String item) {
    Purchase purchase = new Purchase();
    purchase.item = item;
    return purchase;
  }
}
