package io.warrenmq.runtime.broker;

import static io.warrenmq.runtime.broker.FaultLog.LOG;

import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.broker.records.History;
import java.util.List;

/** Logs dead letters, but not so many that a flood of them drowns the log. */
final class DeathNotices {
  private static final int MOST_A_PERIOD = 20;
  private static final long PERIOD = 10 * Micros.SECOND;

  private final Alarms.Alarm periodEnd;
  private long inThisPeriod;

  DeathNotices(Alarms realAlarms) {
    periodEnd = realAlarms.create(this::sumUp);
  }

  void died(MessageId id, Destination from, History history, List<Queue> to) {
    History.Death death = history.deaths().get(0);
    // Expiry is how a delay is made of a TTL, and no cause for alarm.
    if (death.reason() == DeathReason.EXPIRED) {
      return;
    }
    periodEnd.ringIn(PERIOD);
    if (++inThisPeriod <= MOST_A_PERIOD) {
      LOG.warnf(
          "Message %s of the %s is dead-lettered to the %s (%s, after %d attempts)%s",
          id,
          from,
          to.get(0).address() + (to.size() == 1 ? "" : " and others"),
          death.reason().label(),
          death.attempts(),
          history.lastFailure() == null ? "" : ": " + Text.oneLine(history.lastFailure()));
    }
  }

  private void sumUp() {
    if (inThisPeriod > MOST_A_PERIOD) {
      LOG.warnf("%d more messages were dead-lettered", inThisPeriod - MOST_A_PERIOD);
    }
    inThisPeriod = 0;
  }
}
