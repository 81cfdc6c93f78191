package org.acme;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Prints what /actuator/health/rabbit would answer. */
@SpringBootApplication
public class Check {
  public static void main(String[] arguments) {
    try (var context = SpringApplication.run(Check.class, arguments)) {
      System.out.println(context.getBean(HealthEndpoint.class).healthForPath("rabbit").getStatus());
    }
  }
}
