package io.warrenmq.runtime.embedded;

import static io.warrenmq.runtime.embedded.FaultLog.LOG;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.DeadLetterLog;
import io.warrenmq.runtime.embedded.records.History;
import java.util.List;

/** Passes the broker's dead letters to the {@link DeadLetterLog}, and times its periods. */
final class DeadLetterReporter {
  private final DeadLetterLog log = new DeadLetterLog(LOG);
  private final Alarms.Alarm periodEnd;

  DeadLetterReporter(Alarms realAlarms) {
    periodEnd = realAlarms.create(log::endPeriod);
  }

  void died(MessageId id, Destination from, History history, List<QueueState> to) {
    History.Death death = history.deaths().get(0);
    String target = to.get(0).address() + (to.size() == 1 ? "" : " and others");
    periodEnd.ringIn(DeadLetterLog.PERIOD_MICROS);
    log.died(id, from, target, death.reason().label(), death.attempts(), history.lastFailure());
  }
}
