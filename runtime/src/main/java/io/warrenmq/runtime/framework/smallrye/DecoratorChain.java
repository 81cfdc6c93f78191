package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.ConnectorContextPropagationDecorator;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import io.smallrye.reactive.messaging.providers.extension.PausableChannelDecorator;
import io.smallrye.reactive.messaging.providers.helpers.CDIUtils;
import io.smallrye.reactive.messaging.providers.locals.ContextDecorator;
import io.warrenmq.runtime.channel.produce.SendOptions;
import io.warrenmq.runtime.framework.Streams;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Applies decorators, and with them interceptors and metrics, where SmallRye would. */
@Singleton
public class DecoratorChain {
  @Inject @Any Instance<PublisherDecorator> publishers;
  @Inject @Any Instance<SubscriberDecorator> subscribers;

  Multi<Message<?>> ofPublisher(
      Multi<Message<?>> stream, List<String> channels, boolean connector) {
    Multi<Message<?>> decorated = stream;
    for (PublisherDecorator decorator : CDIUtils.getSortedInstances(publishers)) {
      if (isNeeded(decorator) && !(connector && decorator instanceof MetadataGuard)) {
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
    Multi<Message<?>> remembered = Streams.map(stream, SendOptions::remember);
    Multi<Message<?>> decorated = widen(decorator.apply(remembered));
    return decorated.equals(remembered) ? stream : decorated;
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
