package io.warrenmq.runtime.channel.produce;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.DelayTooLongException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.NackMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.channel.consume.Attempt;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.CallbackQueue;
import java.util.concurrent.Flow;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Sends what an {@code @Outgoing} method produces. At a limit the sends wait, their bytes add up,
 * and the method is asked for no more. It asks for one message at a time, since a size is known
 * only after encoding.
 */
public final class OutgoingSubscriber {
  private static final Logger LOG = Logger.getLogger(OutgoingSubscriber.class);
  private static final int MAX_MESSAGES = 1024;
  private static final long MAX_BYTES = 4L << 20;

  private final ChannelSender channelSender;
  private final String method;
  private final Sender sender;
  private final BackgroundTasks background;
  private final CallbackQueue callbacks;
  private final OutgoingDecorators decorators;
  private volatile Flow.Subscription upstream = Subscriptions.empty();

  // Guarded by this.
  private int messages;
  private long bytes;
  private boolean starting = true;
  private boolean requestDeferred;

  OutgoingSubscriber(
      ChannelSender channelSender,
      String method,
      UnaryOperator<Multi<Message<?>>> decorate,
      BackgroundTasks background) {
    this.channelSender = channelSender;
    this.method = method;
    this.sender = channelSender.newWaitingSender();
    this.background = background;
    this.callbacks = background.newCallbackQueue();
    this.decorators = new OutgoingDecorators(decorate, this::send, background);
  }

  /** Subscribes at once, but leaves an endless stream to another thread than the one starting. */
  public void drain(Multi<Message<?>> outputs) {
    outputs.subscribe(new OutputSubscriber());
    synchronized (this) {
      starting = false;
    }
    resumeIfRoom();
  }

  private void send(Message<?> message) {
    Envelope envelope;
    try {
      envelope = channelSender.envelope(message);
    } catch (Throwable failure) {
      channelSender.report(failure);
      CallbackQueue.runLogged(() -> nack(message, failure, failure instanceof WarrenException));
      return;
    }
    int size = envelope.body().length;
    boolean full = opened(size);
    Attempt input = Attempt.of(message);
    if (input != null) {
      input.outputSent(full);
    }
    channelSender.traced(message, sender).send(envelope, new Sent(message, size, input));
  }

  /** Retrying the input of an output that can never be sent would only repeat the method's work. */
  private static void nack(Message<?> output, Throwable failure, boolean permanent) {
    Metadata metadata = output.getMetadata();
    output.nack(failure, permanent ? metadata.with(NackMetadata.deadLetter()) : metadata);
  }

  private final class Sent implements Confirm, Runnable {
    private final Message<?> output;
    private final int size;
    private final @Nullable Attempt input;
    private @Nullable WarrenException refusal;

    Sent(Message<?> output, int size, @Nullable Attempt input) {
      this.output = output;
      this.size = size;
      this.input = input;
    }

    @Override
    public void stored(MessageId id) {
      try {
        callbacks.execute(this);
      } catch (Throwable error) {
        background.fail(error);
      }
    }

    @Override
    public void refused(WarrenException reason) {
      refusal = reason;
      try {
        channelSender.report(reason);
        callbacks.execute(this);
      } catch (Throwable error) {
        background.fail(error);
      }
    }

    @Override
    public void run() {
      WarrenException reason = refusal;
      boolean permanent =
          reason instanceof MessageTooLargeException
              || reason instanceof DelayTooLongException
              || reason instanceof InvalidValueException;
      if (input != null) {
        input.enterHook();
      }
      CallbackQueue.runLogged(reason == null ? output::ack : () -> nack(output, reason, permanent));
      if (input != null) {
        input.leaveHook();
        input.outputAnswered();
      }
      closed(size);
    }
  }

  private synchronized boolean opened(int size) {
    messages++;
    bytes += size;
    return isFull();
  }

  private boolean isFull() {
    return messages >= MAX_MESSAGES || bytes >= MAX_BYTES;
  }

  private synchronized void closed(int size) {
    messages--;
    bytes -= size;
    resumeIfRoom();
  }

  private synchronized void resumeIfRoom() {
    if (requestDeferred && !starting && messages <= MAX_MESSAGES / 2 && bytes <= MAX_BYTES / 2) {
      requestDeferred = false;
      background.execute(this::requestNext);
    }
  }

  private void requestNext() {
    if (decorators.wantsMore()) {
      upstream.request(1);
    } else {
      decorators.whenWanted(() -> background.execute(this::requestNext));
    }
  }

  private synchronized boolean mayRequest() {
    requestDeferred = starting || isFull();
    return !requestDeferred;
  }

  synchronized int unconfirmed() {
    return messages;
  }

  void stop() {
    upstream.cancel();
  }

  private final class OutputSubscriber
      implements MultiSubscriber<Message<?>>, OutgoingDecorators.Target {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      upstream = subscription;
      subscription.request(1);
    }

    @Override
    public void onItem(Message<?> message) {
      Attempt input = Attempt.of(message);
      try {
        if (input != null) {
          input.enterHook();
        }
        decorators.pass(message, this);
        if (input != null) {
          input.leaveHook();
        }
        if (mayRequest()) {
          requestNext();
        }
      } catch (Throwable error) {
        background.fail(error);
      }
    }

    @Override
    public void send(Message<?> decorated) {
      OutgoingSubscriber.this.send(decorated);
    }

    @Override
    public void dropped(@Nullable Throwable failure) {
      if (failure != null) {
        channelSender.report(failure);
      }
    }

    @Override
    public void onFailure(Throwable failure) {
      LOG.errorf(failure, "The stream of %s failed; %s goes on without it", method, channelSender);
    }

    @Override
    public void onCompletion() {}
  }
}
