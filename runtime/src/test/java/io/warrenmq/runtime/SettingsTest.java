package io.warrenmq.runtime;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.QueuePolicy.RateLimit;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.BrokerSettings;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void withNoSettingsEverythingHasItsDefault() {
    BrokerSettings settings = Settings.forBroker(Sources.of("").start());

    assertThat(settings.policies().apply("tasks")).isEqualTo(QueuePolicy.DEFAULT);
    assertThat(settings)
        .usingRecursiveComparison()
        .ignoringFields("policies", "namedQueues")
        .isEqualTo(BrokerSettings.defaults());
  }

  @Test
  void theLimitsReachTheBroker() {
    var config =
        Sources.of(
                "max-message-size=2k; max-unconfirmed-bytes=3M; max-index-memory=4M; min-free-disk=5G; salvage=true")
            .start();

    assertThat(Settings.forBroker(config))
        .usingRecursiveComparison()
        .ignoringFields("policies", "namedQueues")
        .isEqualTo(new BrokerSettings(null, 2 << 10, 3 << 20, 4 << 20, 5L << 30, true, null));
  }

  @Test
  void aQueueFallsBackToTheDefaultsOneSettingAtATime() {
    var policies =
        Sources.of(
                """
                defaults.max-attempts=3
                defaults.backoff.initial=PT10S
                defaults.backoff.jitter=0
                defaults.dead-letter.exchange=failures
                defaults.dead-letter.routing-key=any
                queues.mail.backoff.max=5s
                queues.mail.backoff.multiplier=1.5
                queues.mail.visibility-timeout=2m
                queues.mail.dead-letter.queue=bounced\s
                queues.mail.ttl=1d
                queues.mail.max-length=10
                queues.mail.rate-limit=600/m
                queues.sms.dead-letter.routing-key=sms
                """)
            .policies();

    assertThat(policies.apply("mail"))
        .isEqualTo(
            new QueuePolicy(
                new RetryPolicy(3, ofSeconds(10), 1.5, ofSeconds(5), 0),
                ofMinutes(2),
                Destination.queue("bounced"),
                null,
                ofDays(1),
                10,
                new RateLimit(600, ofMinutes(1))));
    assertThat(policies.apply("sms").deadLetters()).isEqualTo(Destination.exchange("failures"));
    assertThat(policies.apply("sms").deadLetterRoutingKey()).isEqualTo("sms");
    assertThat(policies.apply("other").deadLetterRoutingKey()).isEqualTo("any");
  }

  @Test
  void deadLetterQueuesAreSparedTheDefaultsThatWouldLoseTheirLetters() {
    var policies =
        Sources.of(
                """
                defaults.ttl=1s; defaults.max-length=5; defaults.dead-letter.queue=failed
                defaults.max-attempts=3
                queues.mail.dead-letter.queue=bounced
                queues.bounced.max-length=7
                """)
            .policies();

    for (String queue : List.of("failed", "tasks.dead", "bounced")) {
      QueuePolicy policy = policies.apply(queue);
      assertThat(policy.ttl()).isNull();
      assertThat(policy.deadLetters()).isNull();
      assertThat(policy.maxLength()).isEqualTo(queue.equals("bounced") ? 7 : QueuePolicy.UNLIMITED);
      assertThat(policy.retry().maxAttempts()).isEqualTo(3);
    }
    assertThat(policies.apply("tasks").ttl()).isEqualTo(ofSeconds(1));
  }

  @ParameterizedTest
  @CsvSource({"10/s,10,PT1S", "600/M,600,PT1M", "5 / 10s,5,PT10S", "3/hour,3,PT1H", "1/day,1,P1D"})
  void aRateLimitIsReadAsPeopleWriteIt(String text, long deliveries, Duration period) {
    assertThat(Sources.of("defaults.rate-limit=" + text).policies().apply("mail").rateLimit())
        .isEqualTo(new RateLimit(deliveries, period));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          directry=/x | quarkus.warren.directry is not a setting of Warren; did you mean quarkus.warren.directory?
          Directory=/x | did you mean quarkus.warren.directory?
          max-attempts=3 | did you mean quarkus.warren.defaults.max-attempts?
          defaults.maxAttempts=3 | did you mean quarkus.warren.defaults.max-attempts?
          queue.tasks.ttl=1s | did you mean quarkus.warren.queues.tasks.ttl?
          queues.a.b.max-atempts=3 | did you mean quarkus.warren.queues.a.b.max-attempts?
          queues.tasks.max.attempts=3 | did you mean quarkus.warren.queues.tasks.max-attempts?
          queues.tasks.max-retries=3 | did you mean quarkus.warren.queues.tasks.max-attempts?
          retries=3 | did you mean quarkus.warren.defaults.max-attempts?
          dir=/x | did you mean quarkus.warren.directory?
          data-dir=/x | did you mean quarkus.warren.directory?
          queues.tasks.colour=red | colour is not a setting of Warren; the manual's Reference page
          queues.tasks=3 | quarkus.warren.queues.tasks is not a setting
          %prod.nonsense-altogether=${unset} | quarkus.warren.nonsense-altogether is not a setting
          defaults.max-attempts=0 | defaults.max-attempts is '0'; it must be 1 or more
          queues.a.b.backoff.jitter=20 | queues."a.b".backoff.jitter is '20.0'; it must be from 0 to 1
          defaults.backoff.jitter=NaN | it must be from 0 to 1
          defaults.backoff.multiplier=0.5 | multiplier is '0.5'; it must be 1 or more
          defaults.backoff.initial=-1s | initial is 'PT-1S'; it must be from 0ms to 10 years
          defaults.backoff.max=4000d | it must be from 0ms to 10 years
          defaults.backoff.initial=2h | initial is 'PT2H'; it must be at most backoff.max, which is PT1H
          defaults.backoff.max=5s; queues.a.backoff.initial=6s | at most quarkus.warren.defaults.backoff.max
          queues.a.visibility-timeout=0 | visibility-timeout is 'PT0S'; it must be from 1ms
          queues.a.ttl=0s | queues.a.ttl is 'PT0S'
          queues.a.max-length=0 | max-length is '0'; it must be 1 or more
          queues.a.rate-limit=fast | rate-limit is 'fast'; it must be 1 or more deliveries in a period
          queues.a.rate-limit=10 | such as 10/s
          queues.a.rate-limit=0/s | such as 10/s
          queues.a.rate-limit=10/ms | such as 10/s
          queues.a.dead-letter.queue=b; queues.a.dead-letter.exchange=c | are both set; only one is allowed
          queues.a.dead-letter.routing-key=k | routing-key is set, but no dead-letter.exchange is
          defaults.dead-letter.routing-key=k | routing-key is set, but no dead-letter.exchange is
          queues.a.dead-letter.queue=a | queues.a.dead-letter.queue closes a dead-letter cycle, 'a' -> 'a'
          queues.a.dead-letter.queue=b; queues.b.dead-letter.queue=a | cycle, 'a' -> 'b' -> 'a'
          queues.a.dead.dead-letter.queue=a | cycle, 'a' -> 'a.dead' -> 'a'
          max-message-size=16 | max-message-size is '16 bytes'; it must be from 1K to 1G
          max-message-size=2M; max-unconfirmed-bytes=1M | it must be at most quarkus.warren.max-unconfirmed-bytes
          max-index-memory=1T | to the size of the heap
          min-free-disk=9Y | min-free-disk is
          shutdown-timeout=-1s | shutdown-timeout is 'PT-1S'
          """)
  void aWrongSettingStopsTheStartAndIsNamed(String settings, String message) {
    assertThatThrownBy(Sources.of(settings)::start)
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"queues.\"tasks\".backoff.initial", "defaults.ttl", "shutdown-timeout"})
  void aDurationThatCannotBeReadIsRefusedWithExamples(String key) {
    assertThatThrownBy(Sources.of(key + "=5min")::start)
        .hasMessageContainingAll("quarkus.warren." + key, "5min", "Write it as 500ms, 30s, 15m");
  }

  @Test
  void anOverlongNameIsRefused() {
    String name = "é".repeat(128);

    assertThatThrownBy(Sources.of("queues." + name + ".ttl=1s")::start)
        .hasMessageContaining("256 bytes");
    assertThatThrownBy(Sources.of("defaults.dead-letter.queue=" + name)::start)
        .hasMessageContaining("256 bytes");
  }

  @Test
  void oneFailureNamesEveryFault() {
    assertThatThrownBy(Sources.of("salvag=true; defaults.ttl=0; queues.a.rate-limit=x")::start)
        .hasMessageContainingAll("warren.salvag ", "defaults.ttl", "queues.a.rate-limit");
  }

  @Test
  void aWrongKeyOfAnotherProfileWaitsForThatProfile() {
    assertThat(Sources.of("%dev.salvag=true; %dev.queues.a.ttl=0").policies().apply("a"))
        .isEqualTo(QueuePolicy.DEFAULT);
  }
}
