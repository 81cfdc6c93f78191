package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import mutiny.zero.flow.adapters.AdaptersToFlow;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.streams.operators.SubscriberBuilder;
import org.reactivestreams.Subscriber;

/**
 * Feeds the subscriber that a method returned. A cancel counts as a failure, since that is all that
 * a subscriber built from operators shows of an exception.
 */
public final class SubscriberBridge implements MultiSubscriber<Message<?>> {
  private final Flow.Subscriber<Object> target;
  private final boolean takesMessages;
  private final HandlerMethod.Ack ack;
  private final MultiEmitter<?> end;
  private volatile boolean cancelled;

  private SubscriberBridge(
      Flow.Subscriber<Object> target,
      boolean takesMessages,
      HandlerMethod.Ack ack,
      MultiEmitter<?> end) {
    this.target = target;
    this.takesMessages = takesMessages;
    this.ack = ack;
    this.end = end;
  }

  /** A stream with no items, which fails when the subscriber does. */
  public static Multi<Message<?>> feed(
      Multi<Message<?>> inputs, Object subscriber, boolean takesMessages, HandlerMethod.Ack ack) {
    return Multi.createFrom()
        .emitter(
            end ->
                inputs.subscribe(
                    new SubscriberBridge(asFlow(subscriber), takesMessages, ack, end)));
  }

  @SuppressWarnings("unchecked") // The source reads the type that the method declares.
  private static Flow.Subscriber<Object> asFlow(Object subscriber) {
    if (subscriber instanceof SubscriberBuilder<?, ?> builder) {
      return asFlow(builder.build());
    }
    return subscriber instanceof Flow.Subscriber<?>
        ? (Flow.Subscriber<Object>) subscriber
        : AdaptersToFlow.subscriber((Subscriber<Object>) subscriber);
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    end.onTermination(subscription::cancel);
    target.onSubscribe(
        new Flow.Subscription() {
          @Override
          public void request(long count) {
            subscription.request(count);
          }

          @Override
          public void cancel() {
            fail(new CancellationException("The subscriber cancelled its subscription"));
          }
        });
  }

  @Override
  public void onItem(Message<?> message) {
    try {
      if (ack == HandlerMethod.Ack.BEFORE) {
        message.ack();
      }
      target.onNext(takesMessages ? message : message.getPayload());
      if (ack == HandlerMethod.Ack.AFTER && !cancelled) {
        message.ack();
      }
    } catch (Throwable failure) {
      message.nack(failure);
      fail(failure);
    }
  }

  private void fail(Throwable failure) {
    if (!cancelled) {
      cancelled = true;
      end.fail(failure);
    }
  }

  @Override
  public void onFailure(Throwable failure) {
    fail(failure);
    target.onError(failure);
  }

  @Override
  public void onCompletion() {
    target.onComplete();
  }
}
