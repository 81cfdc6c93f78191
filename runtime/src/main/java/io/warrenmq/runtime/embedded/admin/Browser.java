package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One browse, a page at a time. */
final class Browser implements Browsing.Pages {
  /** Pages double from this size, so that the first comes quickly. */
  private static final int FIRST_PAGE = 64;

  private final BrokerCalls calls;
  private final EntryTable entries;
  private final QueueScanner scanner;
  private final Supplier<QueueCursor> openCursor;

  // For the broker's thread.
  private @Nullable QueueCursor cursor;
  private long pageSize = FIRST_PAGE;

  Browser(
      BrokerCalls calls,
      EntryTable entries,
      QueueScanner scanner,
      Supplier<QueueCursor> openCursor) {
    this.calls = calls;
    this.entries = entries;
    this.scanner = scanner;
    this.openCursor = openCursor;
  }

  @Override
  public CompletableFuture<List<MessageView>> next() {
    return calls.start(
        answer -> {
          if (cursor == null) {
            cursor = openCursor.get();
          }
          List<MessageView> page = new ArrayList<>();
          scanner.read(
              cursor,
              pageSize,
              (slot, body) -> page.add(view(slot, body)),
              () -> !page.isEmpty(),
              () -> answer.give(page));
          pageSize = Math.min(pageSize * 2, BodyLoader.BATCH_ENTRIES);
        });
  }

  private MessageView view(int slot, Body body) {
    int attempts = entries.attempts(slot);
    Envelope envelope = body.envelope();
    Optional<History.Death> death = body.history().deaths().stream().findFirst();
    return new MessageView(
        body.id().toString(),
        envelope.body(),
        Optional.ofNullable(envelope.contentType()),
        envelope.metadata().getHeaders(),
        envelope.metadata().getKey(),
        attempts > 0 ? attempts : death.map(History.Death::attempts).orElse(0),
        body.id().sentAt(),
        Micros.toInstant(entries.due(slot)),
        death.map(last -> last.reason().label()),
        Optional.ofNullable(body.history().lastFailure()),
        death.map(last -> Micros.toInstant(last.atMicros())));
  }
}
