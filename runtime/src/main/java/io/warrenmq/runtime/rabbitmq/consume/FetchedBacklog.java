package io.warrenmq.runtime.rabbitmq.consume;

import io.warrenmq.runtime.rabbitmq.message.MessageContent;
import io.warrenmq.runtime.rabbitmq.message.Spool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jboss.logging.Logger;

/**
 * Lets the messages of one channel into the heap in their order, as the {@link PrefetchBudget}
 * allows. The others wait in a {@link Spool}. RabbitMQ limits a prefetch only by count, and puts a
 * message that is given back behind the rest, so the excess cannot be left on RabbitMQ.
 */
final class FetchedBacklog {
  private static final Logger LOG = Logger.getLogger(FetchedBacklog.class);

  /** Gets a message, and a task that returns the message's bytes to the budget. */
  interface Receiver {
    void accept(MessageContent content, Runnable release);
  }

  private interface Source {
    MessageContent load() throws IOException;
  }

  private record Waiting(Source source, long bytes, Receiver receiver) {}

  private final PrefetchBudget.Share share;
  private final Spool spool = new Spool();
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private boolean warned;
  private boolean closed;

  FetchedBacklog(PrefetchBudget budget) {
    this.share = budget.newShare();
  }

  /** Passes the message on now, or else returns false and keeps it for {@link #admit}. */
  synchronized boolean offer(MessageContent content, Receiver receiver) {
    if (closed) {
      return true;
    }
    long bytes = content.bytes();
    Runnable release = waiting.isEmpty() ? share.takeAhead(bytes) : null;
    if (release == null) {
      waiting.add(new Waiting(store(content), bytes, receiver));
      return false;
    }
    receiver.accept(content, release);
    return true;
  }

  private Source store(MessageContent content) {
    try {
      Spool.Entry entry = spool.write(content);
      return () -> spool.take(entry);
    } catch (IOException | IllegalArgumentException e) {
      if (!warned) {
        warned = true;
        LOG.warnf(
            "Fetched messages stay in the heap beyond their limit, since %s. Make it writable, or lower prefetch",
            Spool.describe(e));
      }
      return () -> content;
    }
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  /**
   * Passes on as many messages as there is room for, and says whether there were any.
   *
   * @param idle whether a handler would start on the next message at once
   */
  synchronized boolean admit(boolean idle) throws IOException {
    int before = waiting.size();
    if (!idle) {
      share.stopWaiting();
    }
    for (Waiting next = waiting.peek(); next != null; next = waiting.peek()) {
      Runnable release = share.takeAhead(next.bytes());
      if (release == null && idle) {
        release = share.takeSingle(next.bytes());
      }
      if (release == null) {
        break;
      }
      waiting.remove();
      next.receiver().accept(next.source().load(), release);
    }
    return waiting.size() < before;
  }

  /** Drops the waiting messages, which RabbitMQ takes back with the channel. */
  synchronized void close() {
    closed = true;
    share.close();
    waiting.clear();
    spool.clear();
  }
}
