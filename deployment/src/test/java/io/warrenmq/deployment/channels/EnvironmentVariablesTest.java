package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.config.EnvConfigSource;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EnvironmentVariablesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
              """
              mp.messaging.incoming.my-jobs.queue.name=overridden
              mp.messaging.incoming.plain.dotted.queue.name=unquoted
              quarkus.messaging.incoming.alias.queue.name=aliased
              mp.messaging.incoming.заказы.queue.name=очередь
              """,
              jar -> jar.addAsServiceProvider(ConfigSource.class, Environment.class))
          .setLogRecordPredicate(line -> line.getLoggerName().equals("io.warrenmq.channels"))
          .assertLogRecords(
              records ->
                  assertThat(lines(records))
                      .containsExactly(
                          "Channel 'alias' reads queue 'aliased' (0 waiting)",
                          "Channel 'größe' reads queue 'umlaut' (0 waiting)",
                          "Channel 'my' goes through queue 'my' (0 waiting)",
                          "Channel 'my-jobs' reads queue 'dashed' (0 waiting), bound to exchange 'shop'",
                          "Channel 'orders.v1' reads queue 'dotted' (0 waiting)",
                          "Channel 'plain.dotted' reads queue 'unquoted' (0 waiting)",
                          "Channel 'заказы' reads queue 'очередь' (0 waiting)"));

  @Inject Warren warren;
  @Inject Seen seen;

  @Test
  void aVariableSetsTheAttributeOfAnyChannelName() {
    await(
        warren.exchange("shop").send("x", OutgoingMetadata.builder().withRoutingKey("b").build()));

    assertThat(seen.await("queues", 1)).containsExactly("dashed");
  }

  public static class Environment extends EnvConfigSource {
    private static final long serialVersionUID = 1L;

    public Environment() {
      super(
          Map.of(
              "MP_MESSAGING_INCOMING_MY_JOBS_QUEUE_NAME", "dashed",
              "MP_MESSAGING_INCOMING_MY_JOBS_EXCHANGE_NAME", "shop",
              "QUARKUS_MESSAGING_INCOMING_MY_JOBS_ROUTING_KEYS", "a, b",
              "MP_MESSAGING_INCOMING__ORDERS_V1__QUEUE_NAME", "dotted",
              "MP_MESSAGING_INCOMING_GR__E_QUEUE_NAME", "umlaut"),
          300);
    }
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Inject
    @Channel("my")
    Emitter<String> my;

    @Incoming("my")
    @Incoming("my-jobs")
    @Incoming("orders.v1")
    @Incoming("plain.dotted")
    @Incoming("größe")
    @Incoming("заказы")
    @Incoming("alias")
    void all(String ignored, IncomingMetadata metadata) {
      seen.add("queues", metadata.getQueue());
    }
  }
}
