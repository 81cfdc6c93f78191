package io.warrenmq.runtime.broker.records;

import io.warrenmq.runtime.backend.DeathReason;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to a message since it was sent. Stored as tagged fields and then a zero.
 *
 * @param routingKey the one that dead-lettering gave it
 * @param deaths newest first, one for each queue and reason
 */
public record History(
    @Nullable String lastFailure, @Nullable String routingKey, List<Death> deaths) {
  public static final History NONE = new History(null, null, List.of());
  public static final int MAX_FAILURE_CHARACTERS = 2000;

  private static final int END = 0;
  private static final int LAST_FAILURE = 1;
  private static final int ROUTING_KEY = 2;
  private static final int DEATH = 3;

  /**
   * One dead-lettering.
   *
   * @param count how often the message has died in this queue for this reason
   */
  public record Death(String queue, DeathReason reason, long count, long atMicros, int attempts) {}

  public History failed(String failure) {
    String kept = failure.substring(0, Math.min(failure.length(), MAX_FAILURE_CHARACTERS));
    return new History(kept, routingKey, deaths);
  }

  public History routedBy(@Nullable String key) {
    return key == null ? this : new History(lastFailure, key, deaths);
  }

  public History died(String queue, DeathReason reason, long atMicros, int attempts) {
    List<Death> all = new ArrayList<>();
    long count = 1;
    for (Death earlier : deaths) {
      if (earlier.queue().equals(queue) && earlier.reason() == reason) {
        count += earlier.count();
      } else {
        all.add(earlier);
      }
    }
    all.add(0, new Death(queue, reason, count, atMicros, attempts));
    return new History(lastFailure, routingKey, all);
  }

  /** Whether it has done nothing but expire since it last left that queue. */
  public boolean onlyExpiredSince(String queue) {
    return deaths.stream()
        .takeWhile(death -> death.reason() == DeathReason.EXPIRED)
        .anyMatch(death -> death.queue().equals(queue));
  }

  void write(Output out) {
    if (lastFailure != null) {
      out.putByte(LAST_FAILURE).putText(lastFailure);
    }
    if (routingKey != null) {
      out.putByte(ROUTING_KEY).putText(routingKey);
    }
    for (Death death : deaths) {
      out.putByte(DEATH).putText(death.queue()).putByte(Codes.REASONS.indexOf(death.reason()));
      out.putCount(death.count()).putLong(death.atMicros()).putCount(death.attempts());
    }
    out.putByte(END);
  }

  static History read(ByteBuffer in) {
    int tag = in.get();
    if (tag == END) {
      return NONE;
    }
    String lastFailure = null;
    String routingKey = null;
    List<Death> deaths = new ArrayList<>();
    for (; tag != END; tag = in.get()) {
      switch (tag) {
        case LAST_FAILURE -> lastFailure = Input.text(in);
        case ROUTING_KEY -> routingKey = Input.text(in);
        case DEATH -> deaths.add(readDeath(in));
        default -> throw Input.malformed("the unknown history field " + tag);
      }
    }
    return new History(lastFailure, routingKey, deaths);
  }

  private static Death readDeath(ByteBuffer in) {
    return new Death(
        Input.text(in),
        Input.choice(Codes.REASONS, in.get()),
        Input.count(in),
        in.getLong(),
        (int) Input.count(in));
  }
}
