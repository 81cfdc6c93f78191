package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.List;

/** The stored codes of enums: each is its index here, so these lists only ever grow at the end. */
final class Codes {
  static final List<DeathReason> REASONS =
      List.of(
          DeathReason.MAX_ATTEMPTS,
          DeathReason.REJECTED,
          DeathReason.UNREADABLE,
          DeathReason.EXPIRED,
          DeathReason.UNROUTABLE,
          DeathReason.CRASHED,
          DeathReason.MAX_LENGTH);

  static final List<ExchangeType> EXCHANGE_TYPES =
      List.of(ExchangeType.FANOUT, ExchangeType.DIRECT, ExchangeType.TOPIC, ExchangeType.HEADERS);

  static final List<Destination.Kind> KINDS =
      List.of(Destination.Kind.QUEUE, Destination.Kind.EXCHANGE);

  static final List<QueueOptions.Overflow> OVERFLOWS =
      List.of(
          QueueOptions.Overflow.REFUSE,
          QueueOptions.Overflow.REFUSE_AND_DEAD_LETTER,
          QueueOptions.Overflow.DROP_FIRST);

  static final List<QueueOptions.Kept> KEPT =
      List.of(QueueOptions.Kept.NONE, QueueOptions.Kept.ALL, QueueOptions.Kept.EXHAUSTED);

  private Codes() {}
}
