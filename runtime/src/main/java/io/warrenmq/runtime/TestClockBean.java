package io.warrenmq.runtime;

import io.quarkus.arc.Unremovable;
import io.warrenmq.TestClock;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Only test and dev mode have this bean. */
@Singleton
public class TestClockBean {
  @Produces
  @Singleton
  @Unremovable
  TestClock clock(Backend backend) {
    return backend
        .abilities()
        .find(TestClock.class)
        .orElseThrow(
            () ->
                new WarrenException(
                    "TestClock needs the embedded back end, since no other can move time"));
  }
}
