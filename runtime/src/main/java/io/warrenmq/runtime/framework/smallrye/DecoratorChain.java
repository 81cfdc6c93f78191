package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.ConnectorContextPropagationDecorator;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import io.smallrye.reactive.messaging.providers.IncomingInterceptorDecorator;
import io.smallrye.reactive.messaging.providers.extension.PausableChannelDecorator;
import io.smallrye.reactive.messaging.providers.helpers.CDIUtils;
import io.smallrye.reactive.messaging.providers.locals.ContextDecorator;
import io.warrenmq.runtime.channel.consume.AckGuard;
import io.warrenmq.runtime.channel.produce.SendOptions;
import io.warrenmq.runtime.framework.Streams;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Applies decorators, and with them interceptors and metrics, where SmallRye would. */
@Singleton
public class DecoratorChain {
  private static final ThreadLocal<AckGuard> INTERCEPTED = new ThreadLocal<>();

  @Inject @Any Instance<PublisherDecorator> publishers;
  @Inject @Any Instance<SubscriberDecorator> subscribers;

  Multi<Message<?>> ofPublisher(
      Multi<Message<?>> stream, List<String> channels, boolean connector) {
    Multi<Message<?>> decorated = stream;
    for (PublisherDecorator decorator : CDIUtils.getSortedInstances(publishers)) {
      if (decorator instanceof IncomingInterceptorDecorator) {
        decorated = keepingAcks(decorated, in -> decorator.decorate(in, channels, connector));
      } else if (isNeeded(decorator) && !(connector && decorator instanceof MetadataGuard)) {
        decorated = keepingOptions(decorated, in -> decorator.decorate(in, channels, connector));
      }
    }
    return decorated;
  }

  Multi<Message<?>> ofSubscriber(
      Multi<Message<?>> stream, List<String> channels, boolean connector) {
    Multi<Message<?>> decorated = stream;
    for (SubscriberDecorator decorator : CDIUtils.getSortedInstances(subscribers)) {
      if (isNeeded(decorator) && !(decorator instanceof MetadataGuard)) {
        decorated = keepingOptions(decorated, in -> decorator.decorate(in, channels, connector));
      }
    }
    return decorated;
  }

  /** A decorator that adds an {@code OutgoingMetadata} must not erase the one that was there. */
  private static Multi<Message<?>> keepingOptions(
      Multi<Message<?>> stream,
      Function<Multi<Message<?>>, Multi<? extends Message<?>>> decorator) {
    return around(stream, decorator, SendOptions::remember, UnaryOperator.identity());
  }

  /** An incoming interceptor turns each message into one other, at once and on the same thread. */
  private static Multi<Message<?>> keepingAcks(
      Multi<Message<?>> stream,
      Function<Multi<Message<?>>, Multi<? extends Message<?>>> decorator) {
    return around(
        stream,
        decorator,
        original -> {
          INTERCEPTED.set(new AckGuard(original));
          return INTERCEPTED.get().entering();
        },
        result -> {
          AckGuard guard = INTERCEPTED.get();
          INTERCEPTED.remove();
          return guard.leaving(result);
        });
  }

  /** Adds the two steps only if the decorator changes the stream, which most leave alone. */
  private static Multi<Message<?>> around(
      Multi<Message<?>> stream,
      Function<Multi<Message<?>>, Multi<? extends Message<?>>> decorator,
      UnaryOperator<Message<?>> before,
      UnaryOperator<Message<?>> after) {
    Multi<Message<?>> entering = Streams.map(stream, before);
    Multi<Message<?>> decorated = widen(decorator.apply(entering));
    return decorated.equals(entering) ? stream : Streams.map(decorated, after);
  }

  /**
   * Warren pauses its consumers and gives each message its context itself, and clearing the context
   * of a send would hide the sender's transaction.
   */
  private static boolean isNeeded(Object decorator) {
    return !(decorator instanceof ContextDecorator
        || decorator instanceof ConnectorContextPropagationDecorator
        || decorator instanceof PausableChannelDecorator);
  }

  @SuppressWarnings("unchecked") // A stream only hands its items out.
  static Multi<Message<?>> widen(Multi<? extends Message<?>> stream) {
    return (Multi<Message<?>>) stream;
  }
}
