package io.warrenmq.example;

import static io.restassured.RestAssured.get;
import static io.restassured.RestAssured.post;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ShopTest {
  @Inject TestClock clock;
  @Inject Warren warren;

  @BeforeEach
  void startAfresh() {
    clock.reset();
    clock.freeze();
  }

  @Test
  void anUnpaidOrderIsClosedAfterThirtyMinutesAndNoSooner() {
    post("/orders/unpaid").then().statusCode(200);

    clock.advance(ofMinutes(30).minusMillis(1));
    assertThat(show("unpaid")).startsWith("order unpaid is PLACED");
    clock.advance(ofMillis(1));
    assertThat(show("unpaid")).startsWith("order unpaid is CLOSED");
    post("/orders/unpaid/payment").then().statusCode(409);
  }

  @Test
  void aPaymentCancelsTheTimeOut() {
    post("/orders/paid").then().statusCode(200);
    clock.advance(ofMinutes(10));
    assertThat(pendingTimeOuts()).isOne();

    post("/orders/paid/payment").then().statusCode(200);

    assertThat(pendingTimeOuts()).isZero();
    clock.advance(ofHours(1));
    assertThat(show("paid")).startsWith("order paid is PAID").doesNotContain("CLOSED");
  }

  @Test
  void aTimeOutThatFiresAfterThePaymentChangesNothing() {
    post("/orders/late").then().statusCode(200);
    post("/orders/late/payment").then().statusCode(200);

    warren.queue("order-timeouts").send("late").await().indefinitely();
    clock.advance(Duration.ZERO);

    assertThat(show("late")).startsWith("order late is PAID");
  }

  @Test
  void mailThatFailsIsSentByARetry() {
    post("/orders/mail-1").then().statusCode(200);
    post("/orders/mail-2").then().statusCode(200);

    clock.advance(ofMinutes(1));

    assertThat(List.of(show("mail-1"), show("mail-2")))
        .allSatisfy(order -> assertThat(order).containsOnlyOnce("mail sent"))
        .anySatisfy(order -> assertThat(order).contains("mail failed on attempt 1"));
  }

  @Test
  void bothSubscribersHearAnEventOnce() {
    post("/orders/heard").then().statusCode(200);
    clock.advance(Duration.ZERO);

    assertThat(show("heard"))
        .containsOnlyOnce("accounting heard PLACED")
        .containsOnlyOnce("analytics heard PLACED");
  }

  @Test
  void twoPackersShareTheWorkAndTheFastOneDoesMostOfIt() {
    List<String> ids = IntStream.range(0, 10).mapToObj(i -> "parcel-" + i).toList();
    warren.queue("packing").pause().await().indefinitely();
    for (String id : ids) {
      post("/orders/" + id).then().statusCode(200);
      post("/orders/" + id + "/payment").then().statusCode(200);
    }

    warren.queue("packing").resume().await().indefinitely();
    clock.advance(Duration.ZERO);

    List<String> orders = ids.stream().map(ShopTest::show).toList();
    assertThat(orders).allSatisfy(order -> assertThat(order).containsOnlyOnce("packed by"));
    assertThat(orders).filteredOn(order -> order.contains("slow packer")).hasSizeBetween(1, 4);
  }

  private long pendingTimeOuts() {
    return get("/queues").jsonPath().getLong("find { it.name == 'order-timeouts' }.delayed");
  }

  private static String show(String id) {
    return get("/orders/" + id).asString();
  }
}
