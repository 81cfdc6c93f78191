package io.warrenmq.runtime.broker;

import static io.warrenmq.runtime.broker.FaultLog.LOG;

import io.warrenmq.runtime.backend.DeadLetterLog;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.broker.records.History;
import java.util.List;

/** Passes the broker's dead letters to the {@link DeadLetterLog}, and times its periods. */
final class DeathNotices {
  private final DeadLetterLog log = new DeadLetterLog(LOG);
  private final Alarms.Alarm periodEnd;

  DeathNotices(Alarms realAlarms) {
    periodEnd = realAlarms.create(log::endPeriod);
  }

  void died(MessageId id, Destination from, History history, List<Queue> to) {
    History.Death death = history.deaths().get(0);
    String place = to.get(0).address() + (to.size() == 1 ? "" : " and others");
    periodEnd.ringIn(DeadLetterLog.PERIOD_MICROS);
    log.died(id, from, place, death.reason().label(), death.attempts(), history.lastFailure());
  }
}
