package io.warrenmq.runtime.observe;

import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.metrics.Monitor.Condition;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.telemetry.StuckHooks;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/**
 * The liveness and readiness checks. A full store, damage and a stuck handler fail neither: the
 * application still works, a restart or less traffic would not help, and it may be the only
 * instance.
 */
@Singleton
public class WarrenHealth {
  private static final Condition UNUSED = new Condition(null, null, false, 0, Set.of());

  private final FatalError fatal;
  private volatile @Nullable Monitor monitor;
  private volatile StuckHooks stuckHooks = Set::of;

  WarrenHealth(FatalError fatal) {
    this.fatal = fatal;
  }

  /** Observed rather than injected, so that a check never opens a store. */
  void opened(@Observes Monitor opened) {
    monitor = opened;
  }

  void watch(@Observes StuckHooks hooks) {
    stuckHooks = hooks;
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck liveness() {
    return () -> downFor(condition().failure()).build();
  }

  @Produces
  @Singleton
  @Readiness
  HealthCheck readiness() {
    return () -> readiness(condition());
  }

  private HealthCheckResponse readiness(Condition now) {
    HealthCheckResponseBuilder check =
        downFor(now.failure() == null ? now.outage() : now.failure());
    if (now.full()) {
      check.withData("full", "Sends fail until there is room on the disk and in the index");
    }
    if (now.damageReports() > 0) {
      check.withData("damage-reports", now.damageReports());
    }
    Set<String> stuck = new TreeSet<>(now.stuckQueues());
    stuck.addAll(stuckHooks.queues());
    if (!stuck.isEmpty()) {
      check.withData("stuck-queues", String.join(", ", stuck));
    }
    return check.build();
  }

  private static HealthCheckResponseBuilder downFor(@Nullable String reason) {
    HealthCheckResponseBuilder check = HealthCheckResponse.named("warren");
    return reason == null ? check.up() : check.down().withData("reason", reason);
  }

  private Condition condition() {
    String broken = fatal.reason();
    if (broken != null) {
      return new Condition(broken, null, false, 0, Set.of());
    }
    Monitor open = monitor;
    return open == null ? UNUSED : open.condition();
  }
}
