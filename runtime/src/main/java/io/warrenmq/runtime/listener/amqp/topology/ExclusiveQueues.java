package io.warrenmq.runtime.listener.amqp.topology;

import static io.warrenmq.runtime.support.Text.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One connection's exclusive queues. The owner is stored with each queue, so the broker decides any
 * race for a name; this class only remembers which names to check when the connection closes.
 */
public final class ExclusiveQueues {
  private static final int FIRST_SWEEP_SIZE = 256;

  public final String owner = ReservedNames.unique("");

  private final ListenerApi api;

  /** Each name maps to a token of its latest declaration, so a sweep cannot drop a newer one. */
  private final Map<String, Object> names = new ConcurrentHashMap<>();

  private int addsUntilSweep = FIRST_SWEEP_SIZE;

  public ExclusiveQueues(ListenerApi api) {
    this.api = api;
  }

  public void add(String queue) {
    if (--addsUntilSweep == 0) {
      addsUntilSweep = Math.max(FIRST_SWEEP_SIZE, names.size());
      names.forEach(this::forgetIfGone);
    }
    names.put(queue, new Object());
  }

  private void forgetIfGone(String queue, Object token) {
    var unused = isOwn(queue).thenApply(own -> own || names.remove(queue, token));
  }

  public void checkAccess(String queue, DeclareArguments current) {
    if (current.isExclusive() && !isOwnerOf(current)) {
      throw locked(queue);
    }
  }

  public static AmqpException locked(String queue) {
    return ReplyCode.RESOURCE_LOCKED.error(
        "cannot obtain exclusive access to locked queue %s in vhost '/'", quote(queue));
  }

  public CompletableFuture<Void> deleteAll() {
    return CompletableFuture.allOf(
        names.keySet().stream().map(this::deleteIfOwn).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<Optional<Long>> deleteIfOwn(String queue) {
    return isOwn(queue)
        .thenCompose(
            own ->
                own
                    ? AmqpErrors.unlessMissing(api.deleteQueue(queue, false, false))
                    : completedFuture(Optional.empty()));
  }

  private CompletableFuture<Boolean> isOwn(String queue) {
    return AmqpErrors.unlessMissing(api.queue(queue))
        .thenApply(found -> found.map(DeclareArguments::of).filter(this::isOwnerOf).isPresent());
  }

  private boolean isOwnerOf(DeclareArguments queue) {
    return owner.equals(queue.get(DeclareArguments.OWNER));
  }
}
