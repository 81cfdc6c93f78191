package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.support.FailureText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to a message since it was sent. Stored as tagged fields and then a zero.
 *
 * @param route the route that dead-lettering gave it
 * @param deaths newest first, one for each queue and reason
 */
public record History(@Nullable String lastFailure, @Nullable Route route, List<Death> deaths) {
  public static final History NONE = new History(null, null, List.of());

  private static final int END = 0;
  private static final int LAST_FAILURE = 1;
  private static final int ROUTE = 2;
  private static final int DEATH = 3;

  /** How a message came into a queue. */
  public record Route(String exchange, String key) {
    private void write(RecordOutput out) {
      out.putText(exchange).putText(key);
    }

    private static Route read(ByteBuffer in) {
      return new Route(RecordInput.text(in), RecordInput.text(in));
    }
  }

  /**
   * The latest dead-lettering from one queue for one reason.
   *
   * @param route how it had come into that queue
   * @param count how often it has died there for that reason
   * @param first whether the message's very first death was one of those
   */
  public record Death(
      String queue,
      DeathReason reason,
      Route route,
      long atMicros,
      int attempts,
      long count,
      boolean first) {
    private void write(RecordOutput out) {
      route.write(out.putText(queue).putByte(Codes.REASONS.indexOf(reason)));
      out.putLong(atMicros).putCount(attempts).putCount(count).putFlag(first);
    }

    private static Death read(ByteBuffer in) {
      return new Death(
          RecordInput.text(in),
          RecordInput.choice(Codes.REASONS, in.get()),
          Route.read(in),
          in.getLong(),
          (int) RecordInput.count(in),
          RecordInput.count(in),
          RecordInput.flag(in));
    }
  }

  public History failed(String failure) {
    return new History(FailureText.cut(failure), route, deaths);
  }

  public History routed(@Nullable Route newRoute) {
    return new History(lastFailure, newRoute, deaths);
  }

  public History died(String queue, DeathReason reason, Route cameBy, long atMicros, int attempts) {
    List<Death> all = new ArrayList<>();
    long count = 1;
    boolean first = deaths.isEmpty();
    for (Death earlier : deaths) {
      if (earlier.queue().equals(queue) && earlier.reason() == reason) {
        count += earlier.count();
        first = earlier.first();
      } else {
        all.add(earlier);
      }
    }
    all.add(0, new Death(queue, reason, cameBy, atMicros, attempts, count, first));
    return new History(lastFailure, route, all);
  }

  /**
   * Whether dead-lettering into that queue would loop: the message has died there before, and no
   * consumer has caused any of its deaths since.
   */
  public boolean isCirclingBackTo(String queue) {
    return deaths.stream()
        .takeWhile(
            death ->
                death.reason() == DeathReason.EXPIRED || death.reason() == DeathReason.MAX_LENGTH)
        .anyMatch(death -> death.queue().equals(queue));
  }

  void write(RecordOutput out) {
    if (lastFailure != null) {
      out.putByte(LAST_FAILURE).putText(lastFailure);
    }
    if (route != null) {
      route.write(out.putByte(ROUTE));
    }
    for (Death death : deaths) {
      death.write(out.putByte(DEATH));
    }
    out.putByte(END);
  }

  static History read(ByteBuffer in) {
    int tag = in.get();
    if (tag == END) {
      return NONE;
    }
    String lastFailure = null;
    Route route = null;
    List<Death> deaths = new ArrayList<>();
    for (; tag != END; tag = in.get()) {
      switch (tag) {
        case LAST_FAILURE -> lastFailure = RecordInput.text(in);
        case ROUTE -> route = Route.read(in);
        case DEATH -> deaths.add(Death.read(in));
        default -> throw RecordInput.malformed("the unknown history field " + tag);
      }
    }
    return new History(lastFailure, route, deaths);
  }
}
