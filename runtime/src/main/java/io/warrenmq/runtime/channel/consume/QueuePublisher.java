package io.warrenmq.runtime.channel.consume;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.runtime.framework.Streams;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;

/** A queue's messages, for one method or injected stream. Each subscriber is one more consumer. */
public final class QueuePublisher {
  private final MessageReader reader;
  private final Function<MultiSubscriber<? super Message<?>>, QueueSubscription> subscribe;
  private final Set<QueueSubscription> subscriptions = ConcurrentHashMap.newKeySet();

  QueuePublisher(
      MessageReader reader,
      Function<MultiSubscriber<? super Message<?>>, QueueSubscription> subscribe) {
    this.reader = reader;
    this.subscribe = subscribe;
  }

  /** The messages, which are only reserved until a handler or {@link #claiming} takes them. */
  public Multi<Message<?>> messages() {
    return reader.converting(
        Streams.multi(
            subscriber -> {
              QueueSubscription subscription = subscribe.apply(subscriber);
              subscriptions.add(subscription);
              subscription.whenClosed(() -> subscriptions.remove(subscription));
              subscriber.onSubscribe(subscription);
              subscription.begin();
            }));
  }

  /** For a stream, whose lease can only start when it is given the message. */
  public static Multi<Message<?>> claiming(Multi<? extends Message<?>> messages) {
    return Streams.<Message<?>>filter(
        messages,
        message -> {
          Attempt attempt = Attempt.of(message);
          return attempt == null || !attempt.handOver() || attempt.claim();
        });
  }

  /** Nacks what a failed stream held, so that the message that broke it runs out of attempts. */
  public void nackHeld(Throwable failure) {
    for (QueueSubscription subscription : subscriptions) {
      Nacks.nackAll(subscription.attempts.idle(), failure);
      subscription.cancel();
    }
  }
}
