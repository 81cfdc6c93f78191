package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.memory.InMemoryConnector;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InMemoryConnectorTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("mp.messaging.outgoing.tasks.queue.name=stored-tasks")
          .overrideRuntimeConfigKey("mp.messaging.outgoing.tasks.connector", "smallrye-in-memory")
          .overrideRuntimeConfigKey(
              "mp.messaging.incoming.requests.connector", "smallrye-in-memory")
          .overrideRuntimeConfigKey(
              "mp.messaging.outgoing.replies.connector", "smallrye-in-memory");

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject @Any InMemoryConnector connector;

  @Inject
  @Channel("tasks")
  MutinyEmitter<String> tasks;

  @Test
  void aTestReadsTheDelayFromTheMetadataWhileTheOtherSideStaysWarrens() {
    await(
        tasks.sendMessage(
            Message.of("close").addMetadata(OutgoingMetadata.ofDelay(ofMinutes(30)))));

    Message<Object> sent = connector.sink("tasks").received().get(0);
    assertThat(sent.getMetadata(OutgoingMetadata.class).orElseThrow().getDelay())
        .contains(ofMinutes(30));
    assertThat(stats("stored-tasks").delayed()).isZero();
    await(warren.queue("stored-tasks").send("direct"));
    assertThat(seen.await("tasks", 1)).containsExactly("direct");
  }

  @Test
  void aPipelineMayStartAndEndInMemoryAndPassThroughWarren() {
    connector.source("requests").send("ping");

    eventually()
        .untilAsserted(
            () ->
                assertThat(connector.<String>sink("replies").received())
                    .extracting(Message::getPayload)
                    .containsExactly("ping from work"));
    awaitDrained("work");
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("tasks")
    void task(String task) {
      seen.add("tasks", task);
    }

    @Incoming("requests")
    @Outgoing("work")
    String accept(String request) {
      return request;
    }

    @Incoming("work")
    @Outgoing("replies")
    String reply(String work, IncomingMetadata metadata) {
      return work + " from " + metadata.getQueue();
    }
  }
}
