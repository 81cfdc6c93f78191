package io.warrenmq.runtime.framework.smallrye;

import static io.smallrye.reactive.messaging.MediatorConfiguration.Consumption.MESSAGE;
import static io.smallrye.reactive.messaging.MediatorConfiguration.Consumption.PAYLOAD;

import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.Invoker;
import io.smallrye.reactive.messaging.Shape;
import io.smallrye.reactive.messaging.TargetedMessages;
import io.smallrye.reactive.messaging.providers.AbstractMediator;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.invoke.HandlerMethod;
import io.warrenmq.runtime.channel.invoke.SubscriberBridge;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy;
import org.eclipse.microprofile.reactive.messaging.Message;

/** A method of any signature, as a function from its inputs to its outputs. */
final class MethodAdapter {
  private final QuarkusMediatorConfiguration method;
  private final MediatorAdapter adapter;
  private final Invoker invoker;
  private final boolean feedsWarren;

  MethodAdapter(QuarkusMediatorConfiguration method, MediatorAdapter adapter, boolean feedsWarren) {
    this.method = method;
    this.feedsWarren = feedsWarren;
    this.adapter = adapter;
    this.invoker = adapter.invoker(method);
  }

  ConsumerSpec.Kind kind() {
    if (!isCalledForEachMessage()) {
      return ConsumerSpec.Kind.STREAM_METHOD;
    }
    boolean ordered = method.isBlocking() && adapter.concurrency(method) == 1;
    return ordered && method.getWorkerPoolName() == null
        ? ConsumerSpec.Kind.ORDERED_BLOCKING_HANDLER
        : ConsumerSpec.Kind.HANDLER;
  }

  /** Whether it has no input, and is called again for each output. */
  boolean isGenerator() {
    return method.shape() == Shape.PUBLISHER && !producesStream();
  }

  /** Whether an output may be meant for only some of the outgoing channels. */
  boolean isTargeted() {
    return method.hasTargetedOutput() || splits();
  }

  Multi<Message<?>> produce() {
    return DecoratorChain.widen(adapter.ofStream(method, invoker).getStream());
  }

  /**
   * Calls a method that takes or returns a whole stream at once, and any other for each message.
   */
  Multi<Message<?>> apply(Multi<Message<?>> inputs) {
    if (isCalledForEachMessage()) {
      return handler().apply(inputs);
    }
    Multi<Message<?>> claimed = QueuePublisher.claiming(inputs);
    boolean takesMessages = method.consumption().isMessageType();
    if (method.shape() == Shape.SUBSCRIBER) {
      return SubscriberBridge.feed(claimed, invoker.invoke(), takesMessages, ack());
    }
    if (!takesMessages) {
      // A stream of payloads cannot ack its inputs later.
      method.setAcknowledgment(Strategy.PRE_PROCESSING);
    }
    AbstractMediator mediator = adapter.ofStream(method, invoker);
    mediator.connectToUpstream(claimed);
    if (!splits()) {
      return DecoratorChain.widen(mediator.getStream());
    }
    return Multi.createBy()
        .merging()
        .streams(method.getOutgoings().stream().map(channel -> branch(mediator, channel)).toList());
  }

  private static Multi<Message<?>> branch(AbstractMediator splitter, String channel) {
    return splitter.getStream(channel).map(output -> TargetedMessages.of(channel, output));
  }

  private HandlerMethod handler() {
    HandlerMethod.Output output =
        producesStream() ? HandlerMethod.Output.STREAM : HandlerMethod.Output.ONE;
    return new HandlerMethod(
        method.methodAsString(),
        adapter.call(method, invoker),
        ack(),
        method.shape() == Shape.SUBSCRIBER ? HandlerMethod.Output.NONE : output,
        feedsWarren,
        DiscoveredEndpoints.signature(method).isTransactional(),
        method.isBlocking() ? adapter.workers(method) : null,
        adapter.concurrency(method),
        adapter.fatal);
  }

  /** A method that takes payloads cannot ack, and a message that nobody acks comes again. */
  private HandlerMethod.Ack ack() {
    return switch (method.getAcknowledgment()) {
      case PRE_PROCESSING -> HandlerMethod.Ack.BEFORE;
      case POST_PROCESSING -> HandlerMethod.Ack.AFTER;
      case MANUAL, NONE ->
          method.consumption().isMessageType() ? HandlerMethod.Ack.MANUAL : HandlerMethod.Ack.AFTER;
    };
  }

  private boolean isCalledForEachMessage() {
    return method.consumption() == PAYLOAD || method.consumption() == MESSAGE;
  }

  private boolean producesStream() {
    return switch (method.production()) {
      case STREAM_OF_MESSAGE, STREAM_OF_PAYLOAD -> true;
      default -> false;
    };
  }

  private boolean splits() {
    return switch (method.production()) {
      case SPLIT_MULTI_OF_MESSAGE, SPLIT_MULTI_OF_PAYLOAD -> true;
      default -> false;
    };
  }
}
