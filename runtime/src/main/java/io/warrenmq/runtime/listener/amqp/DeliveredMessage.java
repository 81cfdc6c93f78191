package io.warrenmq.runtime.listener.amqp;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import io.warrenmq.runtime.listener.amqp.wire.FrameWriter;
import io.warrenmq.runtime.listener.amqp.wire.Properties;
import io.warrenmq.runtime.listener.amqp.wire.Properties.Property;
import io.warrenmq.runtime.support.Micros;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A message as a consumer gets it: as published, plus headers for deaths and redeliveries. */
final class DeliveredMessage {
  private final Contents contents;
  private final boolean redelivered;
  final byte[] properties;

  /** {@code counted} is as in {@link QueueDeclareParser#countsDeliveries}. */
  DeliveredMessage(RemoteDelivery delivery, boolean counted) {
    contents = delivery.contents();
    redelivered = delivery.isRedelivered();
    AmqpProperties amqpProperties = contents.amqpProperties();
    byte[] sent =
        amqpProperties != null
            ? amqpProperties.properties()
            : propertiesOf(contents.envelope(), delivery.id());
    List<History.Death> deaths = delivery.history().deaths();
    long redeliveries = counted ? delivery.attempt() - 1 : 0;
    properties =
        deaths.isEmpty() && redeliveries == 0 ? sent : withHistory(sent, deaths, redeliveries);
  }

  /** The fields that {@code basic.deliver} and {@code basic.get-ok} have in common. */
  FrameWriter describe(FrameWriter method, long tag) {
    method.longLongInt(tag).bit(redelivered);
    return method.shortString(contents.exchange()).shortString(contents.envelope().routingKey());
  }

  byte[] body() {
    return contents.envelope().body();
  }

  private static byte[] propertiesOf(Envelope envelope, MessageId id) {
    BasicProperties.Builder properties = Envelopes.properties(envelope).messageId(id.toString());
    return Properties.of(properties.timestamp(Date.from(id.sentAt())).build()).bytes();
  }

  private static byte[] withHistory(byte[] sent, List<History.Death> deaths, long redeliveries) {
    Properties properties = Properties.parse(sent);
    Map<String, Object> headers = new LinkedHashMap<>();
    if (redeliveries > 0) {
      headers.put("x-delivery-count", redeliveries);
    }
    if (!deaths.isEmpty()) {
      String expiration = properties.text(Property.EXPIRATION);
      Object cc = properties.headers().toMap().get(PublishedMessage.CC);
      headers.put(
          "x-death",
          deaths.stream().map(death -> entry(death, keys(death, deaths, cc), expiration)).toList());
      deaths.stream()
          .filter(History.Death::first)
          .forEach(first -> summarise("first", first, headers));
      summarise("last", deaths.get(0), headers);
      properties = properties.without(Property.EXPIRATION);
    }
    return properties.withHeaders(headers).bytes();
  }

  /** The {@code CC} keys are listed until a dead-letter routing key replaces the original key. */
  private static List<String> keys(
      History.Death death, List<History.Death> all, @Nullable Object cc) {
    String key = death.route().key();
    boolean asSent = all.stream().anyMatch(each -> each.first() && each.route().key().equals(key));
    return Stream.concat(Stream.of(key), PublishedMessage.keysIn(asSent ? cc : null)).toList();
  }

  private static Map<String, Object> entry(
      History.Death death, List<String> keys, @Nullable String expiration) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("count", death.count());
    entry.put("reason", reason(death));
    entry.put("queue", death.queue());
    entry.put("time", Date.from(Micros.toInstant(death.atMicros())));
    entry.put("exchange", death.route().exchange());
    entry.put("routing-keys", keys);
    // Dead-lettering removes the expiration, so only the first death records it.
    if (death.first() && expiration != null) {
      entry.put("original-expiration", expiration);
    }
    return entry;
  }

  private static void summarise(String which, History.Death death, Map<String, Object> headers) {
    headers.put("x-" + which + "-death-reason", reason(death));
    headers.put("x-" + which + "-death-queue", death.queue());
    headers.put("x-" + which + "-death-exchange", death.route().exchange());
  }

  private static String reason(History.Death death) {
    return switch (death.reason()) {
      case EXPIRED -> "expired";
      case MAX_LENGTH -> "maxlen";
      case MAX_ATTEMPTS, CRASHED -> "delivery_limit";
      case REJECTED, UNREADABLE, UNROUTABLE -> "rejected";
    };
  }
}
