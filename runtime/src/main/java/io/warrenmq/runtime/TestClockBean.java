package io.warrenmq.runtime;

import io.quarkus.arc.Unremovable;
import io.warrenmq.TestClock;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.broker.Broker;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Only test and dev mode have this bean. */
@Singleton
public class TestClockBean {
  @Produces
  @Singleton
  @Unremovable
  TestClock clock(Backend backend) {
    if (backend.unwrap() instanceof Broker broker) {
      return broker.testClock();
    }
    throw new WarrenException(
        "TestClock needs the embedded back end, since no other can move time");
  }
}
