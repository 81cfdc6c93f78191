package io.warrenmq.example;

import static io.restassured.RestAssured.get;
import static io.restassured.RestAssured.post;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusIntegrationTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * With {@link SecondFreshStoreIT}, launches the packaged shop twice. Each leaves a timer behind.
 */
@QuarkusIntegrationTest
@TestProfile(FreshStoreIT.LongWindow.class)
class FreshStoreIT {
  public static class LongWindow implements QuarkusTestProfile {
    @Override
    public Map<String, String> getConfigOverrides() {
      return Map.of("shop.payment-window", "1h", "quarkus.http.host", "127.0.0.1");
    }
  }

  @Test
  void aLaunchFindsNoMessageOfAnother() {
    assertThat(delayed()).isZero();

    post("/orders/left-behind").then().statusCode(200);

    assertThat(delayed()).isPositive();
  }

  private static int delayed() {
    return get("/queues").jsonPath().getInt("delayed.sum()");
  }
}
