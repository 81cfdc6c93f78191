package io.warrenmq.runtime.amqp091;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class EnvelopesTest {
  private static final Instant TIME = Instant.parse("2030-01-02T03:04:05.123456789Z");
  private static final Map<String, Object> HEADERS =
      Map.of(
          "tëxt",
          "größe",
          "numbers",
          List.of((byte) 1, (short) 2, 3, 4L, 5.5f, 6.5),
          "flag",
          true,
          "count",
          7,
          "price",
          new BigDecimal("19.90"),
          "huge",
          new BigDecimal("12345678901234567890.123"),
          "nested",
          Map.of("times", List.of("first", TIME), "id", new UUID(1, 2)));

  @Test
  void anEnvelopeComesBackFromTheWireAsItWasSent() throws IOException {
    var metadata =
        OutgoingMetadata.builder()
            .withPriority(7)
            .withCorrelationId("c")
            .withTtl(Duration.ofSeconds(3));
    HEADERS.forEach(metadata::withHeader);
    var sent = Envelope.of(new byte[] {1}, "text/plain", "key", metadata.build());

    var read = Envelopes.envelope(overTheWire(Envelopes.properties(sent)), "key", sent.body());

    assertThat(read).usingRecursiveComparison().isEqualTo(sent);
    assertThat(read.metadata().getHeaders()).isEqualTo(HEADERS);
  }

  @Test
  void headersWrittenAsTextMatchTextAndKeepTheirTypes() throws IOException {
    Map<String, Object> table = Tables.writeAsText(HEADERS);

    assertThat(table).containsEntry("count", "7").containsEntry("flag", "true");
    var received = overTheWire(new BasicProperties.Builder().headers(table));
    assertThat(Tables.read(received.getHeaders())).isEqualTo(HEADERS);
  }

  @Test
  void oddValuesFromAnotherClientAreReadOrLeftOut() throws IOException {
    Map<String, Object> table = new HashMap<>();
    table.put("", "no name");
    table.put("void", null);
    table.put("list", Arrays.asList(1, null));
    table.put("time", Date.from(Instant.EPOCH));
    table.put("binary", LongStringHelper.asLongString(new byte[] {-1}));
    table.put("mistyped", "soon");
    table.put(Tables.TYPES, Map.of("mistyped", "Instant", "list", 3));
    var properties =
        new BasicProperties.Builder().headers(table).priority(200).expiration("0").contentType("");

    var read = Envelopes.envelope(overTheWire(properties), "", new byte[0]);

    assertThat(read.contentType()).isNull();
    assertThat(read.metadata().getPriority()).isEqualTo(9);
    assertThat(read.metadata().getTtl()).isEmpty();
    assertThat(read.metadata().getHeaders())
        .hasSize(4)
        .containsEntry("list", List.of(1))
        .containsEntry("time", Instant.EPOCH)
        .containsEntry("binary", new byte[] {-1})
        .containsEntry("mistyped", "soon");
  }

  private static BasicProperties overTheWire(BasicProperties.Builder properties)
      throws IOException {
    byte[] frame = properties.build().toFrame(1, 0).getPayload();
    var in = new DataInputStream(new ByteArrayInputStream(frame));
    in.skipNBytes(Short.BYTES);
    return new BasicProperties(in);
  }
}
