package io.warrenmq.runtime.channel.plan;

import io.warrenmq.runtime.backend.model.Binding;
import java.util.List;
import java.util.UUID;

/**
 * The incoming side of a Warren channel.
 *
 * @param queue the queue, or the start of each reader's own queue's name
 * @param perReader whether each reader has a queue of its own
 * @param queues the queues that are made at start-up
 * @param patterns the bindings that each queue gets, with the queue's name left empty
 */
public record IncomingSpec(
    String queue,
    boolean perReader,
    boolean temporary,
    List<String> queues,
    List<Binding> patterns,
    int prefetch,
    int concurrency,
    boolean enabled,
    boolean pausable,
    boolean initiallyPaused) {

  public static String temporaryName(String start) {
    return start + ".tmp-" + UUID.randomUUID();
  }

  static String ownQueue(String start, HandlerSignature method) {
    return start + "." + method.label();
  }

  public String queueOf(HandlerSignature method) {
    return perReader ? ownQueue(queue, method) : queue;
  }

  public List<Binding> bindings(String boundQueue) {
    return patterns.stream()
        .map(it -> new Binding(it.exchange(), boundQueue, it.key(), it.headers(), it.matchAny()))
        .toList();
  }
}
