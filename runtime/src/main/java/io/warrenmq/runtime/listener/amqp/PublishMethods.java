package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;

import io.warrenmq.QueueFullException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.codec.DelayHeader;
import io.warrenmq.runtime.listener.ConnectionMemory;
import io.warrenmq.runtime.listener.amqp.topology.DestinationCache;
import io.warrenmq.runtime.listener.amqp.topology.ReservedNames;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Frame;
import io.warrenmq.runtime.listener.amqp.wire.FrameWriter;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.Properties;
import io.warrenmq.runtime.listener.amqp.wire.Properties.Property;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One channel's publishes, from their first frame to their confirm or return. */
final class PublishMethods {

  private final AmqpChannel channel;
  private final AmqpProtocol protocol;
  private final ConnectionMemory memory;
  private final DestinationCache destinations;
  private final Confirms confirms;
  private final ConsumeMethods consuming;
  private final String user;
  private @Nullable ContentAssembler arriving;
  private boolean confirming;
  private long lastSequence;
  private long storedUpTo;
  private long ackedUpTo;

  PublishMethods(
      AmqpChannel channel,
      AmqpProtocol protocol,
      AmqpConnection connection,
      ConsumeMethods consuming) {
    this.channel = channel;
    this.protocol = protocol;
    this.consuming = consuming;
    memory = connection.memory;
    destinations = connection.destinations;
    confirms = connection.confirms;
    user = connection.handshake.user();
  }

  boolean isConfirming() {
    return confirming;
  }

  void startConfirming() {
    confirming = true;
  }

  boolean expectsContent() {
    return arriving != null;
  }

  void publish(Fields in) {
    arriving = new ContentAssembler(in, memory);
  }

  void content(Frame frame) {
    ContentAssembler content = arriving;
    if (content == null) {
      throw ReplyCode.UNEXPECTED_FRAME.error("content with no basic.publish before it");
    }
    if (content.add(frame, protocol.maxMessageBytes)) {
      abandonContent();
      accept(content);
    }
  }

  void abandonContent() {
    if (arriving != null) {
      arriving.release();
      arriving = null;
    }
  }

  private void accept(ContentAssembler content) {
    Properties properties = content.properties();
    Map<String, Object> headers =
        properties.has(Property.HEADERS) ? properties.headers().toMap() : Map.of();
    Destination to = content.destination();
    DestinationCache.Traits known =
        to.isQueue() && !headers.containsKey(DelayHeader.X_DELAY.name())
            ? DestinationCache.Traits.PLAIN
            : destinations.known(to);
    if (known != null) {
      accept(content, headers, known);
      return;
    }
    channel.await(
        destinations.lookUp(to),
        traits -> {
          destinations.remember(to, traits);
          accept(content, headers, traits);
        });
  }

  private void accept(
      ContentAssembler content, Map<String, Object> headers, DestinationCache.Traits traits) {
    if (traits.internal()) {
      throw ReplyCode.ACCESS_REFUSED.error(
          "cannot publish to internal %s in vhost '/'", content.destination());
    }
    checkUser(content.properties().text(Property.USER_ID));
    PublishedMessage publish =
        PublishedMessage.of(content, withReplyQueue(content.properties()), headers);
    if (traits.honoursDelay()) {
      publish = publish.delayedBy(DelayHeader.X_DELAY);
    }
    if (protocol.delayHeader != null) {
      publish = publish.delayedBy(protocol.delayHeader);
    }
    TxMethods tx = channel.tx();
    if (tx != null) {
      tx.add(publish);
    } else {
      confirms.send(this, publish, confirming ? ++lastSequence : 0);
    }
  }

  private void checkUser(@Nullable String claimed) {
    if (claimed != null && !claimed.equals(user)) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "user_id property set to %s but authenticated user was %s", quote(claimed), quote(user));
    }
  }

  private Properties withReplyQueue(Properties properties) {
    return ReservedNames.REPLY_TO.equals(properties.text(Property.REPLY_TO))
        ? properties.with(Property.REPLY_TO, consuming.replyQueue())
        : properties;
  }

  /**
   * Takes the broker's answers, in the order of the publishes.
   *
   * @param sequence 0 if it is not to be confirmed
   * @param returnable the message, if it was mandatory
   * @return whether {@link #ackStored} now needs to be called
   */
  boolean answered(
      long sequence, @Nullable WarrenException refusal, @Nullable ContentAssembler returnable) {
    if (channel.isClosed()) {
      return false;
    }
    if (refusal != null && !(refusal instanceof UnroutableException)) {
      refused(sequence, refusal);
      return false;
    }
    if (refusal != null && returnable != null) {
      FrameWriter back = channel.reply(Method.BASIC_RETURN).shortInt(ReplyCode.NO_ROUTE.code());
      back.shortString(ReplyCode.NO_ROUTE.name());
      back.shortString(returnable.exchange).shortString(returnable.routingKey).end();
      channel.content(returnable.properties().bytes(), returnable.body());
    }
    boolean firstUnacked = sequence > 0 && storedUpTo == ackedUpTo;
    storedUpTo = Math.max(storedUpTo, sequence);
    return firstUnacked;
  }

  private void refused(long sequence, WarrenException refusal) {
    if (sequence > 0) {
      ackStored();
      channel.reply(Method.BASIC_NACK).longLongInt(sequence).octet(0).end();
      storedUpTo = sequence;
      ackedUpTo = sequence;
    }
    TxMethods tx = channel.tx();
    if (tx != null) {
      tx.refused(refusal);
    } else if (!(refusal instanceof QueueFullException)) {
      channel.failSoon(AmqpErrors.errorOf(refusal), Method.BASIC_PUBLISH);
    }
  }

  /** Sends one {@code basic.ack} for all publishes stored since the last one. */
  void ackStored() {
    if (storedUpTo > ackedUpTo) {
      channel.reply(Method.BASIC_ACK).longLongInt(storedUpTo).bit(storedUpTo - ackedUpTo > 1).end();
      ackedUpTo = storedUpTo;
    }
  }
}
