package io.warrenmq.runtime.codec;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PayloadCodecTest {
  record Order(int number) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"hello | hello", "{\"number\":\"many\"} | number"})
  void anUnreadableBodyIsDescribedInOneLine(String body, String named) {
    PayloadCodec codec = new PayloadCodec(new ObjectMapper());
    Envelope envelope = codec.encode(body, "", OutgoingMetadata.builder().build());

    assertThatThrownBy(() -> codec.decoder(Order.class).decode(envelope))
        .hasMessageContaining(named)
        .hasMessageNotContainingAny("\n", "REDACTED");
  }
}
