package io.warrenmq.runtime.broker;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.Browsing;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.broker.records.Body;
import io.warrenmq.runtime.broker.records.History;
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
  private @Nullable Scan scan;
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
          if (scan == null) {
            scan = Scan.of(engine, engine.catalog.queueOf(destination), state);
          }
          fill(scan, answer);
        });
  }

  private void fill(Scan from, Calls.Answer<List<MessageView>> answer) {
    Entries entries = engine.entries;
    List<Found> page = new ArrayList<>();
    int[] slots = from.next(pageSize);
    pageSize = Math.min(pageSize * 2, Loader.BATCH_ENTRIES);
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
