package io.warrenmq.runtime.broker.records;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Micros;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An envelope as the fields that it has, each behind its tag, then a zero, then the body. */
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

  private static final byte[] NO_BODY = {};

  private EnvelopeCodec() {}

  public static ByteBuffer encode(Envelope envelope) {
    OutgoingMetadata metadata = envelope.metadata();
    Output out = new Output(envelope.body().length + (metadata.getHeaders().isEmpty() ? 80 : 256));
    putText(out, CONTENT_TYPE, envelope.contentType());
    putText(out, ROUTING_KEY, envelope.routingKey().isEmpty() ? null : envelope.routingKey());
    putText(out, KEY, metadata.getKey().orElse(null));
    putText(out, GROUP, metadata.getGroup().orElse(null));
    putText(out, CORRELATION_ID, metadata.getCorrelationId().orElse(null));
    if (metadata.getPriority() != 0) {
      out.putByte(PRIORITY).putByte(metadata.getPriority());
    }
    metadata.getTtl().ifPresent(ttl -> out.putByte(TTL).putCount(Micros.of(ttl)));
    if (!metadata.getHeaders().isEmpty()) {
      HeaderCodec.write(out.putByte(HEADERS), metadata.getHeaders());
    }
    return out.putByte(END).putRaw(envelope.body()).finish();
  }

  private static void putText(Output out, int tag, @Nullable String text) {
    if (text != null) {
      out.putByte(tag).putText(text);
    }
  }

  /** A {@code newRoutingKey} takes the place of the stored one. */
  static Envelope decode(ByteBuffer in, @Nullable String newRoutingKey, boolean withBody) {
    String contentType = null;
    String routingKey = "";
    OutgoingMetadata.Builder metadata = null;
    for (int tag = in.get(); tag != END; tag = in.get()) {
      if (tag == CONTENT_TYPE) {
        contentType = Input.text(in);
      } else if (tag == ROUTING_KEY) {
        routingKey = Input.text(in);
      } else {
        metadata = readField(in, tag, metadata == null ? OutgoingMetadata.builder() : metadata);
      }
    }
    byte[] body = withBody ? new byte[in.remaining()] : NO_BODY;
    in.get(body);
    return new Envelope(
        body,
        contentType,
        newRoutingKey == null ? routingKey : newRoutingKey,
        metadata == null ? Envelope.NO_METADATA : metadata.build());
  }

  private static OutgoingMetadata.Builder readField(
      ByteBuffer in, int tag, OutgoingMetadata.Builder metadata) {
    switch (tag) {
      case KEY -> metadata.withKey(Input.text(in));
      case GROUP -> metadata.withGroup(Input.text(in));
      case PRIORITY -> metadata.withPriority(in.get());
      case TTL -> metadata.withTtl(Micros.toDuration(Input.count(in)));
      case CORRELATION_ID -> metadata.withCorrelationId(Input.text(in));
      case HEADERS -> HeaderCodec.read(in).forEach(metadata::withHeader);
      default -> throw Input.malformed("the unknown envelope field " + tag);
    }
    return metadata;
  }
}
