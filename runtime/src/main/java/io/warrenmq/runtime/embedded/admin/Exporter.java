package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.ability.MessageExport;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.StoredMessage;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads the stored messages page by page, for a migration to another back end. */
public record Exporter(
    Loop loop,
    BrokerCalls calls,
    EntryTable entries,
    QueueRegistry registry,
    QueueScanner scanner,
    RecordWriter writer)
    implements MessageExport {

  @Override
  public CompletableFuture<List<Exported>> nextPage() {
    return calls.start(this::collect);
  }

  private void collect(BrokerCalls.Answer<List<Exported>> answer) {
    QueueState queue =
        registry.allQueues().stream().filter(q -> q.size() > 0).findFirst().orElse(null);
    if (queue == null) {
      answer.give(List.of());
      return;
    }
    List<Exported> page = new ArrayList<>();
    scanner.read(
        scanner.over(queue, MessageState.READY, MessageState.DELAYED),
        Long.MAX_VALUE,
        (slot, body) -> page.add(export(queue, slot, body)),
        () -> !page.isEmpty(),
        () -> {
          if (page.isEmpty()) {
            loop.later(() -> collect(answer));
          } else {
            answer.give(page);
          }
        });
  }

  private Exported export(QueueState queue, int slot, Body body) {

    long number = entries.number(slot);
    Runnable remove =
        () -> {
          if (entries.isStored(slot, number)) {
            writer.remove(slot);
          }
        };
    StoredMessage message =
        new StoredMessage(
            queue.address(),
            body.id(),
            body.envelope(),
            Micros.toInstant(entries.due(slot)),
            entries.attempts(slot),
            body.history().lastFailure(),
            death(entries.origin(slot), body.history()));
    return new Exported(message, () -> calls.run(remove));
  }

  private static @Nullable Death death(@Nullable Destination origin, History history) {
    if (origin == null || history.deaths().isEmpty()) {
      return null;
    }
    var last = history.deaths().get(0);
    return new Death(origin, last.reason().label(), last.attempts());
  }
}
