package io.warrenmq.runtime.embedded;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One browse, a page at a time. */
final class Browser implements Browsing.Pages {
  /** A first page comes quickly, and a long browse still reads in large batches. */
  private static final int FIRST_PAGE = 64;

  private record Found(Body body, long due, int attempts) {}

  private final Engine engine;
  private final Destination destination;
  private final MessageState state;

  // For the broker's thread.
  private @Nullable QueueCursor cursor;
  private long pageSize = FIRST_PAGE;

  Browser(Engine engine, Destination destination, MessageState state) {
    this.engine = engine;
    this.destination = destination;
    this.state = state;
  }

  @Override
  public CompletableFuture<List<MessageView>> next() {
    return engine.calls.start(
        answer -> {
          if (cursor == null) {
            cursor = QueueCursor.of(engine, engine.registry.queueOf(destination), state);
          }
          fill(cursor, answer);
        });
  }

  private void fill(QueueCursor from, BrokerCalls.Answer<List<MessageView>> answer) {
    EntryTable entries = engine.entries;
    List<Found> page = new ArrayList<>();
    int[] slots = from.next(pageSize);
    pageSize = Math.min(pageSize * 2, BodyLoader.BATCH_ENTRIES);
    engine.loader.load(
        slots,
        (slot, body) -> page.add(new Found(body, entries.due(slot), entries.attempts(slot))),
        () -> {
          if (page.isEmpty() && !from.isDone()) {
            engine.later(() -> fill(from, answer));
          } else {
            answer.give(page.stream().map(Browser::view).toList());
          }
        });
  }

  private static MessageView view(Found found) {
    Body body = found.body();
    Envelope envelope = body.envelope();
    Optional<History.Death> death = body.history().deaths().stream().findFirst();
    return new MessageView(
        body.id().toString(),
        envelope.body(),
        Optional.ofNullable(envelope.contentType()),
        envelope.metadata().getHeaders(),
        envelope.metadata().getKey(),
        found.attempts() > 0 ? found.attempts() : death.map(History.Death::attempts).orElse(0),
        body.id().sentAt(),
        Micros.toInstant(found.due()),
        death.map(last -> last.reason().label()),
        Optional.ofNullable(body.history().lastFailure()),
        death.map(last -> Micros.toInstant(last.atMicros())));
  }
}
