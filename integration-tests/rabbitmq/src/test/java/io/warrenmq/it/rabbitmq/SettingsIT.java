package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsIT extends BackendFixture {
  private Instance overTls(String host, String... more) {
    var trust =
        Stream.of(
            ".rabbitmq.tls-configuration-name=mq",
            "quarkus.tls.mq.trust-store.pem.certs=" + cluster.certificate());
    return Instance.on(
        List.of("amqps://guest:guest@" + host + ":" + cluster.tlsPort()),
        queue,
        Stream.concat(trust, Stream.of(more)).toArray(String[]::new));
  }

  @Test
  void tlsTrustsWhatTheRegistryDoesAndChecksTheHostName() {
    try (var trusted = overTls("localhost");
        var misnamed = overTls("127.0.0.1", ".rabbitmq.timeout=2s")) {
      trusted.ready().tell("send secure 1 0");

      await().until(() -> trusted.handled().contains("secure0"));
      assertThat(misnamed.failedStart()).contains("No subject alternative names matching IP");
    }
  }

  @Test
  void settingsThatThisBackEndCannotHonourStopTheStartByName() {
    try (var instance =
        Instance.on(
            List.of("amqp://user:s3cret@127.0.0.1:" + cluster.port()),
            queue,
            ".queues.mail.rate-limit=10/s",
            ".rabbitmq.tls-configuration-name=mq")) {
      assertThat(instance.failedStart())
          .contains("quarkus.warren.queues.mail.rate-limit is not available")
          .contains("write amqps://")
          .doesNotContain("s3cret");
    }
  }

  @Test
  void aListenerStopsTheStartByName() {
    try (var instance = Instance.on(cluster.uris(), queue, ".amqp.enabled=true", ".amqp.port=0")) {
      assertThat(instance.failedStart())
          .contains("quarkus.warren.amqp.enabled", "embedded back end");
    }
  }

  @Test
  void halfASwitchStopsTheStart() {
    try (var noUris = new Instance(queue, ".backend=RabbitMQ");
        var noBackend = new Instance(queue, ".rabbitmq.uris=" + cluster.uris().get(0))) {
      assertThat(noUris.failedStart()).contains("quarkus.warren.rabbitmq.uris is missing");
      assertThat(noBackend.failedStart()).contains("quarkus.warren.backend is not");
    }
  }

  @Test
  void aChannelThatHasAQueueAndWouldRunInMemoryStopsTheStart() throws Exception {
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.queueDeclare("ticker", true, false, false, null);
      try (var instance = Instance.on(cluster.uris(), queue)) {
        assertThat(instance.failedStart()).contains("'ticker', but would now run in memory");
      } finally {
        channel.queueDelete("ticker");
      }
    }
  }
}
