package io.warrenmq.runtime.channel.produce;

import io.smallrye.reactive.messaging.GenericPayload;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.channel.plan.OutgoingSpec;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.support.FailureText;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.support.Text;
import io.warrenmq.runtime.telemetry.Telemetry;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

/** Where the producers of one channel send. */
public final class ChannelSender {
  private final Backend backend;
  private final PayloadCodec codec;
  private final Telemetry telemetry;
  private final String channel;
  private final Destination destination;
  private final String defaultRoutingKey;
  private final boolean enabled;
  private final Sender failFast;
  private final RateLimitedLog refusals = new RateLimitedLog(Logger.Level.ERROR);

  ChannelSender(
      Backend backend, PayloadCodec codec, Telemetry telemetry, String channel, OutgoingSpec spec) {
    this.backend = backend;
    this.codec = codec;
    this.telemetry = telemetry;
    this.channel = channel;
    this.destination = spec.destination();
    this.defaultRoutingKey = spec.defaultRoutingKey();
    this.enabled = spec.enabled();
    this.failFast = backend.sender(destination, WhenFull.FAIL);
  }

  Destination destination() {
    return destination;
  }

  /** For emitters, whose sends fail at a full queue. */
  Sender failFastSender() {
    return failFast;
  }

  Sender newWaitingSender() {
    return backend.sender(destination, WhenFull.WAIT);
  }

  Sender traced(Message<?> message, Sender sender) {
    return telemetry.tracing().traced(destination, message.getMetadata(), sender);
  }

  /** Every message of the channel becomes an envelope here, on its sender's thread. */
  Envelope envelope(Message<?> message) {
    if (!enabled) {
      throw new WarrenException("Sending is disabled for " + this);
    }
    Object payload = message.getPayload();
    if (payload instanceof GenericPayload<?> generic) {
      return codec.encode(generic.getPayload(), defaultRoutingKey, SendOptions.of(message));
    }
    OutgoingMetadata options =
        message instanceof BarePayload ? Envelope.NO_METADATA : SendOptions.of(message);
    return codec.encode(payload, defaultRoutingKey, options);
  }

  /** Counts and logs every failed send, since many senders never look at the result. */
  void report(Throwable refusal) {
    telemetry.refusals().count(destination, refusal);
    refusals.log(null, () -> "A send to " + this + " failed: " + FailureText.of(refusal));
  }

  @Override
  public String toString() {
    return "channel " + Text.quote(channel);
  }
}
