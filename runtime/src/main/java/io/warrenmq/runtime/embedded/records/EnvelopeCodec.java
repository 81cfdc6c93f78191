package io.warrenmq.runtime.embedded.records;

import static java.util.Objects.requireNonNullElse;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes an envelope as tagged fields, then a zero, then the body. */
public final class EnvelopeCodec {
  private static final int END = 0;
  private static final int CONTENT_TYPE = 1;
  private static final int ROUTING_KEY = 2;
  private static final int KEY = 3;
  private static final int GROUP = 4;
  private static final int PRIORITY = 5;
  private static final int TTL = 6;
  private static final int CORRELATION_ID = 7;
  private static final int HEADERS = 8;
  private static final int EXCHANGE = 9;
  private static final int AMQP_PROPERTIES = 10;

  private EnvelopeCodec() {}

  public static ByteBuffer encode(Contents contents) {
    Envelope envelope = contents.envelope();
    AmqpProperties amqpProperties = contents.amqpProperties();
    OutgoingMetadata metadata = envelope.metadata();
    int usualFields = metadata.getHeaders().isEmpty() ? 96 : 320;
    RecordOutput out =
        new RecordOutput(
            envelope.body().length
                + usualFields
                + (amqpProperties == null ? 0 : amqpProperties.properties().length));
    putText(out, EXCHANGE, contents.exchange().isEmpty() ? null : contents.exchange());
    if (amqpProperties != null) {
      amqpProperties.write(out.putByte(AMQP_PROPERTIES));
    }
    putText(out, CONTENT_TYPE, envelope.contentType());
    putRoutingKeys(out, contents);
    putText(out, KEY, metadata.getKey().orElse(null));
    putText(out, GROUP, metadata.getGroup().orElse(null));
    putText(out, CORRELATION_ID, metadata.getCorrelationId().orElse(null));
    if (metadata.getPriority() != 0) {
      out.putByte(PRIORITY).putByte(metadata.getPriority());
    }
    metadata.getTtl().ifPresent(ttl -> out.putByte(TTL).putDuration(ttl));
    if (!metadata.getHeaders().isEmpty()) {
      HeaderCodec.write(out.putByte(HEADERS), metadata.getHeaders());
    }
    return out.putByte(END).putRaw(envelope.body()).finish();
  }

  /** The envelope's own key comes last, and is left out if it is empty and the only one. */
  private static void putRoutingKeys(RecordOutput out, Contents contents) {
    String own = contents.envelope().routingKey();
    if (!contents.moreKeys().isEmpty()) {
      contents.moreKeys().forEach(key -> putText(out, ROUTING_KEY, key));
    } else if (own.isEmpty()) {
      return;
    }
    putText(out, ROUTING_KEY, own);
  }

  private static void putText(RecordOutput out, int tag, @Nullable String text) {
    if (text != null) {
      out.putByte(tag).putText(text);
    }
  }

  /** A {@code newRoute} replaces the stored one. A new key also drops the further keys. */
  static Contents decode(ByteBuffer in, History.@Nullable Route newRoute, boolean withBody) {
    String contentType = null;
    String routingKey = null;
    List<String> moreKeys = null;
    String exchange = "";
    AmqpProperties amqpProperties = null;
    OutgoingMetadata.Builder metadata = null;
    for (int tag = in.get(); tag != END; tag = in.get()) {
      switch (tag) {
        case CONTENT_TYPE -> contentType = RecordInput.text(in);
        case ROUTING_KEY -> {
          if (routingKey != null) {
            moreKeys = moreKeys == null ? new ArrayList<>() : moreKeys;
            moreKeys.add(routingKey);
          }
          routingKey = RecordInput.text(in);
        }
        case EXCHANGE -> exchange = RecordInput.text(in);
        case AMQP_PROPERTIES -> amqpProperties = AmqpProperties.read(in);
        default ->
            metadata = readField(in, tag, metadata == null ? OutgoingMetadata.builder() : metadata);
      }
    }
    String key = newRoute == null ? requireNonNullElse(routingKey, "") : newRoute.key();
    if (moreKeys != null && amqpProperties != null && key.equals(routingKey)) {
      amqpProperties = amqpProperties.withMoreKeys(moreKeys);
    }
    int bodyBytes = in.remaining();
    byte[] body = withBody ? new byte[bodyBytes] : Contents.NO_BODY;
    in.get(body);
    Envelope envelope =
        new Envelope(
            body, contentType, key, metadata == null ? Envelope.NO_METADATA : metadata.build());
    return new Contents(
        envelope, newRoute == null ? exchange : newRoute.exchange(), amqpProperties, bodyBytes);
  }

  private static OutgoingMetadata.Builder readField(
      ByteBuffer in, int tag, OutgoingMetadata.Builder metadata) {
    switch (tag) {
      case KEY -> metadata.withKey(RecordInput.text(in));
      case GROUP -> metadata.withGroup(RecordInput.text(in));
      case PRIORITY -> metadata.withPriority(in.get());
      case TTL -> metadata.withTtl(RecordInput.duration(in));
      case CORRELATION_ID -> metadata.withCorrelationId(RecordInput.text(in));
      case HEADERS -> HeaderCodec.read(in).forEach(metadata::withHeader);
      default -> throw RecordInput.malformed("the unknown envelope field " + tag);
    }
    return metadata;
  }
}
