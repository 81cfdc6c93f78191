package io.warrenmq.runtime.backend.policy;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.support.Micros;
import io.warrenmq.runtime.support.Text;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Logs dead letters: the first few of each period by name, and the rest as a count. */
public final class DeadLetterLog {
  public static final long PERIOD_MICROS = 10 * Micros.SECOND;

  private static final int LINES_PER_PERIOD = 20;

  private final Logger log;
  private long inThisPeriod;

  public DeadLetterLog(Logger log) {
    this.log = log;
  }

  /**
   * Any thread may call it.
   *
   * @param place where the dead letter went, in words
   * @param reason the label of a {@link DeathReason}
   */
  public void died(
      MessageId id,
      Destination from,
      String place,
      String reason,
      int attempts,
      @Nullable String failure) {
    // Expiry is not logged, since clients use a TTL with a dead-letter exchange as a delay.
    if (!reason.equals(DeathReason.EXPIRED.label()) && count() <= LINES_PER_PERIOD) {
      log.warnf(
          "Message %s of the %s is dead-lettered to the %s (%s, after %d attempts)%s",
          id, from, place, reason, attempts, failure == null ? "" : ": " + Text.oneLine(failure));
    }
  }

  private synchronized long count() {
    return ++inThisPeriod;
  }

  /** The back end calls it at the end of each period. */
  public synchronized void endPeriod() {
    if (inThisPeriod > LINES_PER_PERIOD) {
      log.warnf("%d more messages were dead-lettered", inThisPeriod - LINES_PER_PERIOD);
    }
    inThisPeriod = 0;
  }
}
