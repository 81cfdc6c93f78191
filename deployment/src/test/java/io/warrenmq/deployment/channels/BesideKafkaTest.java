package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.with;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.vertx.core.Context;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BesideKafkaTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      KafkaApps.besideKafka(
              """
              quarkus.arc.exclude-types=io.smallrye.reactive.messaging.memory.InMemoryConnector
              mp.messaging.outgoing.timers.connector=warren
              mp.messaging.incoming.prices.topic=market
              """)
          .overrideRuntimeConfigKey("mp.messaging.incoming.late.connector", "warren");

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject ChannelRegistry registry;

  @Inject
  @Channel("inner")
  MutinyEmitter<String> inner;

  @Inject
  @Channel("timers")
  MutinyEmitter<String> timers;

  @Inject
  @Channel("late")
  MutinyEmitter<String> late;

  @Inject
  @Channel("quotes")
  MutinyEmitter<String> quotes;

  @Test
  void channelsWithOneEndAreStillKafkas() {
    assertThat(List.of("incoming.prices", "outgoing.quotes"))
        .extracting(
            end ->
                ConfigProvider.getConfig()
                    .getValue("mp.messaging." + end + ".connector", String.class))
        .containsOnly("smallrye-kafka");
    assertThat(registry.getPublishers("prices")).hasSize(1);
    assertThat(registry.getSubscribers("quotes")).hasSize(1);
  }

  @Test
  void aChannelWithBothEndsStillRunsInMemory() {
    await(inner.send("x"));

    assertThat(seen.now("inner")).containsExactly("x");
    assertThat(await(warren.queues()))
        .extracting(QueueStats::name)
        .contains("timers", "late")
        .doesNotContain("inner", "prices", "quotes");
  }

  @Test
  void oneSideOptsAChannelInAtBuildTimeOrAtRunTime() {
    await(timers.sendMessage(with("x", OutgoingMetadata.builder().withDelay(ofMillis(10)))));
    await(late.send("x"));

    assertThat(seen.await("timers", 1)).containsExactly("on a worker: true");
    assertThat(seen.await("late", 1)).containsExactly("on a worker: true");
  }

  @Test
  void aDelayOnAKafkaChannelFailsItsSend() {
    Message<String> delayed = with("x", OutgoingMetadata.builder().withDelay(ofHours(1)));

    assertThatThrownBy(() -> await(quotes.sendMessage(delayed)))
        .hasMessageContaining("mp.messaging.outgoing.quotes.connector=warren");
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("prices")
    void price(String ignored) {}

    @Incoming("inner")
    void inner(String text) {
      seen.add("inner", text);
    }

    @Incoming("timers")
    void timer(String ignored) {
      seen.add("timers", "on a worker: " + Context.isOnWorkerThread());
    }

    @Incoming("late")
    void late(String ignored) {
      seen.add("late", "on a worker: " + Context.isOnWorkerThread());
    }
  }
}
