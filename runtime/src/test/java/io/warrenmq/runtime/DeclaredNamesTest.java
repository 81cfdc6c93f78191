package io.warrenmq.runtime;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.config.check.DeclaredNames;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeclaredNamesTest {
  private static final Topology TOPOLOGY =
      new Topology(
          Set.of("tasks", "order-timeouts", "shard-1", "mail-eu", "audit", "alerts"),
          Map.of("news", ExchangeType.FANOUT, "failures", ExchangeType.TOPIC),
          Set.of(Binding.of("news", "audit", ""), Binding.of("failures", "alerts", "mail")));

  private static void start(Sources sources) {
    new DeclaredNames(sources.start(), TOPOLOGY).check();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          queues.taks.ttl=1s | queues.taks.* names a queue that no channel uses; did you mean 'tasks'?
          queues.tsaks.ttl=1s | did you mean 'tasks'?
          queues.Tasks.ttl=1s | did you mean 'tasks'?
          queues.order.timeouts.ttl=1s | did you mean 'order-timeouts'?
          queues.orderTimeout.ttl=1s | did you mean 'order-timeouts'?
          queues.tasks-dead.ttl=1s | did you mean 'tasks.dead'?
          queues.news.ttl=1s | names an exchange, which has no policy
          queues.wait.dead-letter.queue=task | dead-letter.queue names a queue that no channel uses; did you mean 'tasks'?
          defaults.dead-letter.exchange=failure | the exchange 'failure', which no channel declares; did you mean 'failures'?
          queues.audit.dead-letter.exchange=news | queues.audit.dead-letter.exchange closes a dead-letter cycle, 'audit' -> 'audit'
          defaults.dead-letter.exchange=failures | cycle, 'alerts' -> 'alerts'
          queues.alerts.dead-letter.queue=tasks; queues.tasks.dead-letter.exchange=failures; queues.tasks.dead-letter.routing-key=mail | 'tasks' -> 'alerts' -> 'tasks'
          """)
  void anEvidentSlipStopsTheStart(String settings, String message) {
    assertThatThrownBy(() -> start(Sources.of(settings))).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "queues.tasks.ttl=1s; queues.tasks.dead.ttl=1s; queues.news.dead.ttl=1s",
        "queues.reports.ttl=1s; queues.shard-2.ttl=1s; queues.tasks2.ttl=1s; queues.mail-us.ttl=1s",
        "queues.task.ttl=1s; run-time-queues=other, task",
        "queues.tasks.dead-letter.queue=failed; queues.failed.max-attempts=1",
        "queues.tasks.dead-letter.exchange=elsewhere",
        "defaults.dead-letter.exchange=failures; queues.alerts.dead-letter.queue=alerts.dead",
        "queues.alerts.dead-letter.exchange=failures; queues.alerts.dead-letter.routing-key=sms"
      })
  void namesThatMayWellBeMeantAreAccepted(String settings) {
    assertThatCode(() -> start(Sources.of(settings))).doesNotThrowAnyException();
  }

  @Test
  void aVariableIsComparedAsVariablesAreSpelt() {
    start(new Sources().environment("QUARKUS_WARREN_QUEUES_ORDER_TIMEOUTS_TTL=1s"));

    assertThatThrownBy(
            () -> start(new Sources().environment("QUARKUS_WARREN_QUEUES_ORDER_TIMEOUT_TTL=1s")))
        .hasMessageContainingAll("QUARKUS_WARREN_QUEUES_ORDER_TIMEOUT_*", "'order-timeouts'");
  }

  @Test
  void aCycleThroughTopicPatternsStopsTheStartButAQueuesOwnPatternDoesNot() {
    var topology =
        new Topology(
            Set.of("orders", "repairs"),
            Map.of("shop", ExchangeType.TOPIC),
            Set.of(
                Binding.of("shop", "orders", "order.*"),
                Binding.of("shop", "repairs", "*.failed")));
    String there =
        "queues.orders.dead-letter.exchange=shop; queues.orders.dead-letter.routing-key=order.failed";
    String back =
        "; queues.repairs.dead-letter.exchange=shop; queues.repairs.dead-letter.routing-key=order.again";

    new DeclaredNames(Sources.of(there).start(), topology).check();
    assertThatThrownBy(() -> new DeclaredNames(Sources.of(there + back).start(), topology).check())
        .hasMessageContaining("cycle, 'orders' -> 'repairs' -> 'orders'");
  }
}
