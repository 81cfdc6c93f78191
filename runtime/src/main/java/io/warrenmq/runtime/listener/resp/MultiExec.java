package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.listener.ConnectionMemory;
import java.util.ArrayDeque;

/**
 * One connection's commands between {@code MULTI} and {@code EXEC}. None runs before {@code EXEC},
 * and after it all do, even if the client has gone.
 */
final class MultiExec {
  /** What a queued command takes in memory beyond its words. */
  private static final int OVERHEAD_BYTES = 128;

  private static final Reply ABORTED =
      Reply.error("EXECABORT", "Transaction discarded because of previous errors.");

  /** A request whose first word has been read. */
  record Queued(RespCommand command, Request request) {
    private long bytes() {
      return request.memoryBytes() + OVERHEAD_BYTES;
    }
  }

  private final ConnectionMemory memory;
  private ArrayDeque<Queued> queued = new ArrayDeque<>(0);
  private boolean open;
  private boolean aborted;

  MultiExec(ConnectionMemory memory) {
    this.memory = memory;
  }

  /** Whether commands are being queued. */
  boolean isOpen() {
    return open;
  }

  /** Whether {@code EXEC} was received and some queued commands have not run yet. */
  boolean isRunning() {
    return !open && !queued.isEmpty();
  }

  Reply multi(Request request) {
    checkNoArguments(request);
    if (open) {
      throw new Refusal("MULTI calls can not be nested");
    }
    open = true;
    aborted = false;
    return Reply.OK;
  }

  /** A command that is refused here aborts the transaction, as on Redis. */
  void add(RespCommand command, Request request) {
    try {
      command.check(request);
      if (!aborted) {
        Queued next = new Queued(command, request);
        memory.take(next.bytes());
        queued.add(next);
      }
    } catch (Refusal refusal) {
      abort();
      throw refusal;
    }
  }

  /** Returns the head of an array, whose items are the replies of the queued commands. */
  Reply exec(Request request) {
    end("EXEC", request);
    return aborted ? ABORTED : Reply.arrayHead(queued.size());
  }

  Reply discard(Request request) {
    end("DISCARD", request);
    abort();
    return Reply.OK;
  }

  Queued take() {
    Queued next = queued.removeFirst();
    memory.release(next.bytes());
    if (queued.isEmpty()) {
      // A deque never shrinks, and the connection may be long-lived.
      queued = new ArrayDeque<>(0);
    }
    return next;
  }

  private void end(String command, Request request) {
    checkNoArguments(request);
    if (!open) {
      throw new Refusal(command + " without MULTI");
    }
    open = false;
  }

  private void checkNoArguments(Request request) {
    if (request.hasMore()) {
      abort();
      throw request.wrongNumberOfArguments();
    }
  }

  private void abort() {
    aborted = true;
    while (!queued.isEmpty()) {
      take();
    }
  }
}
