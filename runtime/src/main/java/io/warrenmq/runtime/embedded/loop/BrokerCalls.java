package io.warrenmq.runtime.embedded.loop;

import io.warrenmq.WarrenException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs other threads' calls on the broker's thread, and answers after the next sync. */
public final class BrokerCalls {
  private final Mailbox mailbox;
  private final GroupCommit commits;
  private final Set<Answer<?>> open = ConcurrentHashMap.newKeySet();

  public BrokerCalls(Mailbox mailbox, GroupCommit commits) {
    this.mailbox = mailbox;
    this.commits = commits;
  }

  /** Completes one call. Only the broker's thread may use it. */
  public final class Answer<T> {
    private final CompletableFuture<T> future = new CompletableFuture<>();

    private Answer() {}

    public void give(@Nullable T value) {
      commits.add(() -> future.complete(value));
    }

    /** For an answer that depends on nothing unsynced, and so need not wait for a sync. */
    public void giveOnceWritten(T value) {
      commits.addUnsynced(() -> future.complete(value));
    }

    public void refuse(WarrenException reason) {
      commits.add(() -> future.completeExceptionally(reason));
    }
  }

  /** For a call that writes nothing. */
  public <T> CompletableFuture<T> read(Supplier<T> query) {
    return post(true, answer -> answer.give(query.get()));
  }

  public <T> CompletableFuture<T> ask(Supplier<T> action) {
    return start(answer -> answer.give(action.get()));
  }

  public CompletableFuture<Void> run(Runnable action) {
    return start(
        answer -> {
          action.run();
          answer.give(null);
        });
  }

  /** For a call that may take many turns. */
  public <T> CompletableFuture<T> start(Consumer<Answer<T>> firstStep) {
    return post(false, firstStep);
  }

  private <T> CompletableFuture<T> post(boolean readOnly, Consumer<Answer<T>> firstStep) {
    Answer<T> answer = new Answer<>();
    CompletableFuture<T> future = answer.future;
    open.add(answer);
    var unused = future.whenComplete((value, failure) -> open.remove(answer));
    mailbox.post(
        new Command() {
          @Override
          public boolean run() {
            try {
              firstStep.accept(answer);
            } catch (WarrenException refusal) {
              answer.refuse(refusal);
            }
            return true;
          }

          @Override
          public boolean runsWhenDiskIsFull() {
            return readOnly;
          }

          @Override
          public void abandon(WarrenException reason) {
            future.completeExceptionally(reason);
          }
        });
    return future;
  }

  public void abandonAll(WarrenException reason) {
    for (Answer<?> answer : open) {
      answer.future.completeExceptionally(reason);
    }
  }
}
