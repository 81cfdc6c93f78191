package io.warrenmq.runtime.send;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One send, from the application's call until it is stored or has failed. It joins the caller's
 * transaction before anything else can go wrong, so that every failure rolls that transaction back.
 */
public abstract class PendingSend implements Confirm {
  private final SendBudget.Account budget;
  private final FatalError fatal;
  private final AtomicBoolean ended = new AtomicBoolean();
  private @Nullable JoinedTransaction transaction;
  private long bytes;

  protected PendingSend(SendBudget.Account budget, FatalError fatal) {
    this.budget = budget;
    this.fatal = fatal;
  }

  /** Encodes the message and passes it on. What it throws fails the send. */
  protected abstract void submit();

  /**
   * Called once, maybe on the back end's thread, so it runs no application code. It sees to it that
   * {@link #releaseBudget} is called.
   *
   * @param id null if the send failed, or if a decorator dropped the message
   */
  protected abstract void ended(@Nullable MessageId id, @Nullable Throwable failure);

  /** Call it on the sender's thread, where its transaction is. */
  public final void start(TransactionLocator transactions) {
    try {
      transaction = transactions.current();
      if (transaction != null) {
        transaction.sendBegan();
      }
      fatal.throwIfRecorded();
      submit();
    } catch (Throwable failure) {
      end(null, failure);
    }
    if (transaction != null) {
      transaction.awaitSendsIfCommitting();
    }
  }

  protected final @Nullable JoinedTransaction transaction() {
    return transaction;
  }

  /** Counts the message against the budget, and gives the sender to hand it to. */
  protected final Sender admit(Envelope envelope, Destination destination, Sender direct) {
    bytes = SendBudget.bytesOf(envelope);
    budget.take(bytes);
    return transaction == null ? direct : transaction.sender(destination);
  }

  protected final void releaseBudget() {
    budget.release(bytes);
  }

  @Override
  public final void stored(MessageId id) {
    end(id, null);
  }

  @Override
  public final void refused(WarrenException reason) {
    end(null, reason);
  }

  protected final void end(@Nullable MessageId id, @Nullable Throwable failure) {
    if (!ended.compareAndSet(false, true)) {
      return;
    }
    try {
      if (transaction != null) {
        transaction.sendEnded(failure);
      }
      ended(id, failure);
    } catch (Throwable error) {
      fatal.record(error);
    }
  }
}
