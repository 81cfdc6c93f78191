package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.TargetedMessages;
import io.warrenmq.runtime.channel.consume.Attempt;
import io.warrenmq.runtime.channel.produce.SendOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Flow;
import mutiny.zero.flow.adapters.AdaptersToFlow;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.streams.operators.PublisherBuilder;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Turns what one call of a processor gave into messages that ack its input. */
final class ProcessorOutputs {
  private final Message<?> input;
  private final @Nullable Attempt attempt;
  private final @Nullable JointAck joint;

  ProcessorOutputs(HandlerMethod handler, Message<?> input, @Nullable Attempt attempt) {
    this.input = input;
    this.attempt = handler.feedsWarren() ? attempt : null;
    this.joint = handler.ack() == HandlerMethod.Ack.AFTER ? new JointAck(input) : null;
  }

  static Multi<?> asMulti(Object stream) {
    if (stream instanceof PublisherBuilder<?> builder) {
      return asMulti(builder.buildRs());
    }
    if (stream instanceof Flow.Publisher<?> flow) {
      return Multi.createFrom().publisher(flow);
    }
    return asMulti(AdaptersToFlow.publisher((Publisher<?>) stream));
  }

  Message<?> only(Object result) {
    Message<?> output = next(result);
    complete();
    return output;
  }

  Message<?> next(Object result) {
    if (result instanceof TargetedMessages targeted) {
      Map<String, Message<?>> parts = new HashMap<>(targeted.getPayload());
      parts.replaceAll((channel, part) -> next(part));
      return TargetedMessages.from(parts);
    }
    Message<?> output;
    if (result instanceof Message<?> message) {
      output = SendOptions.inherit(input, message);
    } else if (result instanceof GenericPayload<?> generic) {
      output = generic.toMessage(Message.of(input.getPayload(), input.getMetadata()));
    } else {
      output = Message.of(result, input.getMetadata());
    }
    return joint == null ? output : joint.join(output);
  }

  /** There are no more outputs. */
  void complete() {
    if (joint != null) {
      joint.seal();
      if (attempt != null) {
        attempt.leaveToOutputs();
      }
    }
  }
}
