package org.acme;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;
import java.time.Duration;

/** Given an order, it starts that order's time-out and dies. Given none, it runs until stopped. */
@QuarkusMain
public class Main implements QuarkusApplication {
  @Inject OrderTimeouts timeouts;

  @Override
  public int run(String... args) {
    if (args.length > 0) {
      timeouts.start(new OrderId(args[0]), Duration.ofSeconds(3)).await().indefinitely();
      Runtime.getRuntime().halt(0);
    }
    Quarkus.waitForExit();
    return 0;
  }
}
