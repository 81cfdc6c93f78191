package io.warrenmq.runtime.connector;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Sender;
import java.util.concurrent.Flow;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Sends what an {@code @Outgoing} method produces. At a limit the sends wait, the window fills, and
 * the method is asked for no more. It asks for one message at a time, since a size is known only
 * after encoding.
 */
public final class Window {
  private static final Logger LOG = Logger.getLogger(Window.class);
  private static final int MAX_MESSAGES = 1024;
  private static final long MAX_BYTES = 4L << 20;

  private final Sink sink;
  private final String method;
  private final Sender sender;
  private final Background background;
  private final Decorators decorators;
  private volatile Flow.Subscription upstream = Subscriptions.empty();

  // Guarded by this.
  private int messages;
  private long bytes;
  private boolean starting = true;
  private boolean owesRequest;

  public Window(Sink sink, String method, UnaryOperator<Multi<Message<?>>> decorate) {
    this.sink = sink;
    this.method = method;
    this.sender = sink.newWaitingSender();
    this.background = sink.connector().background();
    this.decorators = new Decorators(sink, decorate, this::send);
  }

  /** Subscribes at once, but leaves an endless stream to another thread than the one starting. */
  public void drain(Multi<Message<?>> outputs) {
    sink.connector().windows().add(this);
    outputs.subscribe(new Intake());
    synchronized (this) {
      starting = false;
    }
    resumeIfRoom();
  }

  private void send(Message<?> message) {
    Envelope envelope;
    try {
      envelope = sink.envelope(message);
    } catch (WarrenException refusal) {
      sink.report(refusal);
      message.nack(refusal);
      return;
    }
    int size = envelope.body().length;
    boolean full = opened(size);
    Attempt input = Attempt.of(message);
    if (input != null) {
      input.outputSent(full);
    }
    sink.traced(message, sender)
        .send(
            envelope,
            new Confirm() {
              @Override
              public void stored(MessageId id) {
                background.execute(() -> close(size, input, message::ack));
              }

              @Override
              public void refused(WarrenException reason) {
                sink.report(reason);
                background.execute(() -> close(size, input, () -> message.nack(reason)));
              }
            });
  }

  private synchronized boolean opened(int size) {
    messages++;
    bytes += size;
    return isFull();
  }

  private boolean isFull() {
    return messages >= MAX_MESSAGES || bytes >= MAX_BYTES;
  }

  private void close(int size, @Nullable Attempt input, Runnable answer) {
    try {
      answer.run();
    } finally {
      if (input != null) {
        input.outputAnswered();
      }

      synchronized (this) {
        messages--;
        bytes -= size;
      }
      resumeIfRoom();
    }
  }

  private synchronized void resumeIfRoom() {
    if (owesRequest && !starting && messages <= MAX_MESSAGES / 2 && bytes <= MAX_BYTES / 2) {
      owesRequest = false;
      background.fork(() -> upstream.request(1));
    }
  }

  private synchronized boolean mayRequest() {
    owesRequest = starting || isFull();
    return !owesRequest;
  }

  synchronized int unconfirmed() {
    return messages;
  }

  void stop() {
    upstream.cancel();
  }

  private final class Intake implements MultiSubscriber<Message<?>> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      upstream = subscription;
      subscription.request(1);
    }

    @Override
    public void onItem(Message<?> message) {
      decorators.pass(message);
      if (mayRequest()) {
        upstream.request(1);
      }
    }

    @Override
    public void onFailure(Throwable failure) {
      LOG.errorf(failure, "The stream of %s failed; %s goes on without it", method, sink);
    }

    @Override
    public void onCompletion() {}
  }
}
