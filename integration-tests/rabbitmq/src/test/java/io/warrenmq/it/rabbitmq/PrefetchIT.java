package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PrefetchIT extends BackendFixture {
  @Test
  void aBacklogOfLargeMessagesDrainsInOrderThroughASmallHeap() throws Exception {
    var backend = open();
    List<String> names = IntStream.range(0, 14).mapToObj(i -> "large" + i).toList();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.confirmSelect();
      for (String name : names) {
        String order = "{\"name\":\"%s\",\"failures\":0,\"due\":0}".formatted(name);
        channel.basicPublish("", queue, null, (" ".repeat(12 << 20) + order).getBytes(UTF_8));
        channel.waitForConfirmsOrDie();
      }
    }

    try (var instance = Instance.on(cluster.uris(), queue, "-Xmx128m").ready()) {
      await().until(() -> instance.handled().size() == names.size());
      instance.stop();

      assertThat(instance.events("handled"))
          .map(it -> it.substring(0, it.indexOf(" 1 ")))
          .isEqualTo(names);
      assertThat(instance.log()).doesNotContain("OutOfMemoryError", "is lost");
    }
    assertThat(stats(backend, queue).dead()).isZero();
  }

  @Test
  void queuesWithBlockedHandlersShareOneBudgetAndHoldUpNoOther() {
    int megabytes = (int) (Runtime.getRuntime().maxMemory() / 16 / (1 << 20));
    List<String> bodies =
        IntStream.range(0, megabytes * 3 / 4).mapToObj(i -> "%-1048000d".formatted(i)).toList();
    List<String> blocked = List.of(queue + "-a", queue + "-b");
    var backend = open();
    for (String name : blocked) {
      var sender = backend.sender(Destination.queue(name), WhenFull.FAIL);
      bodies.forEach(body -> get(send(sender, body, Envelope.NO_METADATA)));
    }
    var readers = blocked.stream().map(name -> new Reader(backend, name)).toList();
    await().until(() -> blocked.stream().allMatch(name -> stats(backend, name).ready() == 0));

    var third = new Reader(backend, queue);
    bodies.subList(0, 3).forEach(body -> get(send(backend, body)));

    assertThat(third.ack(3).equals(bodies.subList(0, 3))).as("the third queue's bodies").isTrue();
    assertThat(readers.stream().mapToInt(it -> it.deliveries.size()).sum())
        .isLessThanOrEqualTo(megabytes + blocked.size());
    readers.forEach(it -> assertThat(it.ack(bodies.size()).equals(bodies)).as("in order").isTrue());
  }

  @Test
  void aMessageThatTheHeapCouldNeverHoldIsDeadLetteredWhole() throws Exception {
    var backend = open();
    int bytes = 15 << 20;
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.basicPublish("", queue, null, new byte[bytes]);

      try (var instance =
          Instance.on(cluster.uris(), queue, "-Xmx56m", ".max-message-size=1M").ready()) {
        instance.tell("send next 1 0");
        await()
            .until(() -> instance.handled().contains("next0") && stats(backend, queue).dead() == 1);
        assertThat(instance.log()).contains("a quarter of the heap");
      }
      assertThat(channel.basicGet(queue + ".dead", true).getBody().length).isEqualTo(bytes);
    }
  }
}
