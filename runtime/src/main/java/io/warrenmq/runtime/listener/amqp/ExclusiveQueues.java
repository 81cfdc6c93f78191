package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The queues that belong to one connection. The owner is stored with each queue, so the broker
 * decides a race for a name, and this only remembers which names to look at in the end.
 */
final class ExclusiveQueues {
  private static final int FIRST_SWEEP_SIZE = 256;

  final String owner = Names.unique("");

  private final ListenerApi gateway;

  /** Each with a token of its latest declaration, so that a sweep cannot forget a newer one. */
  private final Map<String, Object> names = new ConcurrentHashMap<>();

  private int addsUntilSweep = FIRST_SWEEP_SIZE;

  ExclusiveQueues(ListenerApi gateway) {
    this.gateway = gateway;
  }

  void add(String queue) {
    if (--addsUntilSweep == 0) {
      addsUntilSweep = Math.max(FIRST_SWEEP_SIZE, names.size());
      names.forEach(this::forgetIfGone);
    }
    names.put(queue, new Object());
  }

  private void forgetIfGone(String queue, Object token) {
    var unused = isOwn(queue).thenApply(own -> own || names.remove(queue, token));
  }

  void checkAccess(String queue, DeclaredTerms current) {
    String itsOwner = current.get(QueueDeclareParser.OWNER);
    if (itsOwner != null && !itsOwner.equals(owner)) {
      throw locked(queue);
    }
  }

  static AmqpException locked(String queue) {
    return ReplyCode.RESOURCE_LOCKED.fault(
        "cannot obtain exclusive access to locked queue %s in vhost '/'", quote(queue));
  }

  CompletableFuture<Void> deleteAll() {
    return CompletableFuture.allOf(
        names.keySet().stream().map(this::deleteIfOwn).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<Optional<Long>> deleteIfOwn(String queue) {
    return isOwn(queue)
        .thenCompose(
            own ->
                own
                    ? Refusals.unlessMissing(gateway.deleteQueue(queue, false, false))
                    : completedFuture(Optional.empty()));
  }

  private CompletableFuture<Boolean> isOwn(String queue) {
    return Refusals.unlessMissing(gateway.queue(queue))
        .thenApply(
            found ->
                found.isPresent()
                    && owner.equals(DeclaredTerms.of(found.get()).get(QueueDeclareParser.OWNER)));
  }
}
