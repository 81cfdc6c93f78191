package io.warrenmq.runtime;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.config.WarrenConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingSourcesTest {
  @ParameterizedTest
  @CsvSource({
    "tasks, TASKS",
    "order-timeouts, ORDER_TIMEOUTS",
    "order.timeouts, ORDER_TIMEOUTS",
    "order.timeouts, _ORDER_TIMEOUTS_",
    "order_timeouts, ORDER_TIMEOUTS",
    "news.Mailer.onNews, NEWS_MAILER_ONNEWS",
    "tasks.dead, TASKS_DEAD",
    "shard-1, SHARD_1",
    "ttl.backoff, TTL_BACKOFF",
    "bücher, B_CHER",
    "bücher, BÜCHER",
    "注文, 注文",
    "注文-eu, ___EU"
  })
  void propertiesYamlAndVariablesReadTheSame(String queue, String variable) {
    String settings =
        "queues.%1$s.max-attempts=3; queues.%1$s.backoff.max=5s; queues.%1$s.dead-letter.queue=x";
    Sources yaml =
        new Sources()
            .yaml(
                """
                quarkus:
                  warren:
                    queues:
                      %s:
                        max-attempts: 3
                        backoff:
                          max: 5s
                        dead-letter.queue: x
                """
                    .formatted(queue));
    Sources environment =
        new Sources()
            .environment(
                """
                QUARKUS_WARREN_QUEUES_%1$s_MAX_ATTEMPTS=3
                _PROD_QUARKUS_WARREN_QUEUES_%1$s_BACKOFF_MAX=5s
                _DEV_QUARKUS_WARREN_QUEUES_%1$s_TTL=5s
                QUARKUS_WARREN_QUEUES_%1$s_DEAD_LETTER_QUEUE=x
                """
                    .formatted(variable));
    QueuePolicy expected =
        new QueuePolicy(
            new RetryPolicy(3, ofSeconds(1), 2, ofSeconds(5), 0.2),
            ofMinutes(30),
            Destination.queue("x"),
            null,
            null,
            QueuePolicy.UNLIMITED,
            null);

    for (Sources sources :
        List.of(
            Sources.of(settings.formatted(queue)),
            Sources.of(settings.formatted('"' + queue + '"')),
            yaml,
            environment)) {
      var policies = sources.policies();
      assertThat(policies.apply(queue)).isEqualTo(expected);
      assertThat(policies.apply("other")).isEqualTo(QueuePolicy.DEFAULT);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "order-timeouts, ORDER_TIMEOUTS",
    "a.b, A_B",
    "a.b, _A_B_",
    "bücher, BÜCHER",
    "bücher, B_CHER"
  })
  void aVariableOverridesAFileAndASystemPropertyOverridesBoth(String queue, String variable) {
    QueuePolicy policy =
        Sources.of(
                "queues.%1$s.max-attempts=1; queues.%1$s.max-length=1; queues.%1$s.ttl=1s"
                    .formatted(queue))
            .environment(
                "QUARKUS_WARREN_QUEUES_%1$s_MAX_LENGTH=2\nQUARKUS_WARREN_QUEUES_%1$s_TTL=2s"
                    .formatted(variable))
            .properties("queues.\"%s\".ttl=3s".formatted(queue), 400)
            .policies()
            .apply(queue);

    assertThat(policy.retry().maxAttempts()).isEqualTo(1);
    assertThat(policy.maxLength()).isEqualTo(2);
    assertThat(policy.ttl()).isEqualTo(ofSeconds(3));
  }

  @Test
  void aDefaultMayBeOneDottedKeyInYaml() {
    var policies =
        new Sources().yaml("quarkus: {warren: {defaults: {backoff.max: 5s}}}").policies();

    assertThat(policies.apply("tasks").retry().max()).isEqualTo(ofSeconds(5));
  }

  @Test
  void aProfileWinsHoweverTheNameIsQuoted() {
    var policies = Sources.of("queues.\"a.b\".ttl=1s; %prod.queues.a.b.ttl=2s").policies();

    assertThat(policies.apply("a.b").ttl()).isEqualTo(ofSeconds(2));
  }

  @Test
  void aNameInAFileMeansThatQueueAlone() {
    var policies = Sources.of("queues.a-b.ttl=1s; queues.C.ttl=1s").policies();

    assertThat(Stream.of("a.b", "A-B", "c").map(policies)).containsOnly(QueuePolicy.DEFAULT);
  }

  @Test
  void theOtherSettingsComeFromVariablesToo() {
    WarrenConfig config =
        new Sources()
            .environment(
                "QUARKUS_WARREN_SHUTDOWN_TIMEOUT=3s\nQUARKUS_WARREN_DEFAULTS_DEAD_LETTER_QUEUE=x\nQUARKUS_WARREN_RUN_TIME_QUEUES=a,b")
            .start();

    assertThat(config.shutdownTimeout()).isEqualTo(ofSeconds(3));
    assertThat(config.defaults().deadLetterQueue()).contains("x");
    assertThat(config.runTimeQueues()).contains(List.of("a", "b"));
  }

  @ParameterizedTest
  @CsvSource({
    "QUARKUS_WARREN_DIRECTRY=/x, did you mean QUARKUS_WARREN_DIRECTORY?",
    "QUARKUS_WARREN_QUEUES_A_B_MAX_ATEMPTS=3, did you mean QUARKUS_WARREN_QUEUES_A_B_MAX_ATTEMPTS?",
    "QUARKUS_WARREN_QUEUES_A_B_MAX_ATTEMPTS=0, QUARKUS_WARREN_QUEUES_A_B_MAX_ATTEMPTS is '0'",
    "QUARKUS_WARREN_QUEUES_A_B_DEAD_LETTER_QUEUE=a-b, cycle"
  })
  void aWrongVariableIsNamedAsItWasWritten(String variable, String message) {
    assertThatThrownBy(new Sources().environment(variable)::start).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "\t", "\u00a0"})
  void spaceAfterAValueIsNoPartOfIt(String space) {
    String settings =
        """
        directory=store%1$s
        salvage=true%1$s
        max-message-size=2K%1$s
        shutdown-timeout=3s%1$s
        defaults.max-attempts=3%1$s
        queues.a.b.dead-letter.queue=x%1$s
        """;

    assertThat(Sources.of(settings.formatted(space)).start())
        .satisfies(
            config -> {
              assertThat(config.directory()).contains(Path.of("store"));
              assertThat(config.salvage()).isTrue();
              assertThat(config.maxMessageSize().orElseThrow().asLongValue()).isEqualTo(2048);
              assertThat(config.shutdownTimeout()).isEqualTo(ofSeconds(3));
              assertThat(config.defaults().maxAttempts()).contains(3);
              assertThat(config.queues().get("a.b").deadLetterQueue()).contains("x");
            });
    assertThat(
            new Sources().environment("QUARKUS_WARREN_DIRECTORY=store" + space).start().directory())
        .contains(Path.of("store"));
  }

  @ParameterizedTest
  @CsvSource({
    "quarkus.warren.directory=store, quarkus.warren.directory",
    "%prod.quarkus.warren.queues.a.ttl=1s, %prod.quarkus.warren.queues.a.ttl"
  })
  void aByteOrderMarkBeforeAKeyIsNamed(String line, String key) {
    assertThatThrownBy(new Sources().file("\uFEFF" + line)::start)
        .hasMessageContainingAll(key, "byte-order mark", "first.properties");
  }

  @Test
  void aByteOrderMarkBeforeACommentOrAnotherExtensionsKeyIsNoMistake() {
    assertThatCode(new Sources().file("\uFEFF#quarkus.warren.salvage=true")::start)
        .doesNotThrowAnyException();
    assertThatCode(new Sources().file("\uFEFFquarkus.http.port=1")::start)
        .doesNotThrowAnyException();
  }

  @Test
  void theVariablesThatKubernetesMakesForAServiceAreNoMistake() {
    Sources pod =
        new Sources()
            .environment(
                """
                QUARKUS_WARREN_SHOP_SERVICE_HOST=127.0.0.1
                QUARKUS_WARREN_SHOP_SERVICE_PORT_HTTP=80
                QUARKUS_WARREN_SHOP_PORT=tcp://127.0.0.1:80
                QUARKUS_WARREN_SHOP_PORT_80_TCP=tcp://127.0.0.1:80
                QUARKUS_WARREN_SHOP_PORT_80_TCP_PROTO=tcp
                """);

    assertThatCode(pod::start).doesNotThrowAnyException();
  }
}
