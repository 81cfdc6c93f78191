package io.warrenmq.runtime.channel.produce;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/** The {@link Emitter} of a Warren channel. */
public final class WarrenEmitter<T> extends BaseEmitter implements Emitter<T> {

  public WarrenEmitter(EmitterSender sender) {
    super(sender);
  }

  @Override
  public CompletionStage<Void> send(T payload) {
    Receipt receipt = new Receipt();
    IllegalStateException overflow =
        sender.send(
            new BarePayload<>(EmitterSender.required(payload)), receipt, failure -> receipt.run());
    if (overflow != null && sender.overflow().throwsAtEveryCaller()) {
      throw overflow;
    }
    return receipt;
  }

  @Override
  public <M extends Message<? extends T>> void send(M message) {
    sender.sendAndForget(message);
  }

  /**
   * Runs its stages where an application's code may run. A thread that only waits for it is woken
   * by the back end itself, which saves a hop and needs no other thread to be free.
   */
  private static final class Receipt extends CompletableFuture<Void>
      implements EmitterSender.Listener, Runnable {
    private final CompletableFuture<Void> known = new CompletableFuture<>();
    private @Nullable Throwable failure;

    @Override
    public void ended(@Nullable Throwable failure) {
      this.failure = failure;
      known.complete(null);
    }

    @Override
    public void run() {
      if (failure == null) {
        super.complete(null);
      } else {
        super.completeExceptionally(failure);
      }
    }

    // A time-out or a cancel must wake a waiting thread too.

    @Override
    public boolean complete(Void value) {
      return wake(super.complete(null));
    }

    @Override
    public boolean completeExceptionally(Throwable cause) {
      return wake(super.completeExceptionally(cause));
    }

    @Override
    public boolean cancel(boolean interrupt) {
      return wake(super.cancel(interrupt));
    }

    private boolean wake(boolean changed) {
      known.complete(null);
      return changed;
    }

    @Override
    public Void join() {
      known.join();
      run();
      return super.join();
    }

    @Override
    public Void get() throws InterruptedException, ExecutionException {
      known.get();
      run();
      return super.get();
    }

    @Override
    public Void get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      known.get(timeout, unit);
      run();
      return super.get();
    }
  }
}
