package io.warrenmq.runtime.backend.ability;

import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the Dev UI needs beyond the API. */
public interface Inspection {
  /** Every queue, exchange and binding, whoever made it. */
  CompletableFuture<Layout> layout();

  /** Makes a delayed message due. False if it no longer waits. */
  CompletableFuture<Boolean> runNow(Destination destination, String id);

  /** False if the message is gone, or a handler has it. */
  CompletableFuture<Boolean> remove(Destination destination, MessageState state, String id);

  record Layout(
      List<Monitor.QueueReading> queues, List<ExchangeView> exchanges, List<Edge> bindings) {}

  /** The counts are of the messages that the exchange holds. */
  record ExchangeView(ExchangeType type, QueueStats stats) {}

  /** A binding, which may lead to a queue or to another exchange. */
  record Edge(Binding binding, Destination target) {}
}
