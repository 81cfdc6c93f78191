package io.warrenmq.runtime.rabbitmq.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeUriTest {
  @Test
  void urisAreReadAsPeopleWriteThem() {
    assertThat(
            NodeUri.parse(
                List.of(
                    " AMQP://my_rabbit/ ",
                    "amqps://j%C3%BC:p+w:%40%2F@[::1]:99/%2Fshop",
                    "amqps://a:b@host")))
        .containsExactly(
            new NodeUri(false, "guest", "guest", "my_rabbit", 5672, "/"),
            new NodeUri(true, "jü", "p+w:@/", "[::1]", 99, "/shop"),
            new NodeUri(true, "a", "b", "host", 5671, "/"));
  }

  @Test
  void anEndpointsTextHidesThePassword() {
    assertThat(NodeUri.parse(List.of("amqp://user:s3cret@host"))).hasToString("[host:5672]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://user:s3cret@host",
        "amqp://user:s3cret@x@host",
        "amqp://user:12/s3cret@host",
        "amqp://user:%s3cret@host",
        "amqp://user:s3cret",
        "amqp://user:s3cret@host:70000",
        "amqp://user:s3cret@host/?heartbeat=5"
      })
  void aMalformedUriIsNamedByItsPlaceAndNeverQuoted(String uri) {
    assertThatThrownBy(() -> NodeUri.parse(List.of("amqp://fine", uri)))
        .hasMessageStartingWith("Entry 2 of quarkus.warren.rabbitmq.uris")
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
  }
}
