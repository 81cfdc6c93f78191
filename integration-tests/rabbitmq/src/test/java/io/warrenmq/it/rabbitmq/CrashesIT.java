package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CrashesIT extends BackendFixture {
  @Test
  void aMessageThatKillsTheJvmIsDeadLetteredAndItsNeighboursSpendNoAttempt() throws Exception {
    var backend = open();
    List<String> healthy = IntStream.range(0, 9).mapToObj(i -> "healthy" + i).toList();
    Stream.of(healthy.subList(0, 4), List.of("poison"), healthy.subList(4, 9))
        .flatMap(List::stream)
        .forEach(
            name ->
                get(send(backend, "{\"name\":\"%s\",\"failures\":0,\"due\":0}".formatted(name))));

    Set<String> handled = new HashSet<>();
    int crashes = 0;
    while (stats(backend, queue).dead() == 0) {
      assertThat(crashes).isLessThanOrEqualTo(4);
      try (var instance = Instance.on(cluster.uris(), queue, ".defaults.max-attempts=2")) {
        Set<String> before = Set.copyOf(handled);
        await()
            .until(
                () ->
                    instance.hasEnded()
                        || (stats(backend, queue).dead() > 0 && areAll(healthy, before, instance)));
        crashes += instance.hasEnded() ? 1 : 0;
        assertThat(instance.events("handled")).allMatch(event -> event.contains(" 1 "));
        handled.addAll(instance.handled());
      }
    }

    assertThat(crashes).as("two to become a suspect, and one for each attempt").isEqualTo(4);
    assertThat(handled).containsExactlyInAnyOrderElementsOf(healthy);
    try (Connection other = cluster.connect()) {
      GetResponse dead = other.createChannel().basicGet(queue + ".dead", true);
      assertThat(dead.getBody()).asString(UTF_8).contains("poison");
      assertThat(dead.getProps().getHeaders().get("x-warren-death-reason")).hasToString("crashed");
      assertThat(dead.getMessageCount()).isZero();
    }
  }

  private static boolean areAll(List<String> names, Set<String> before, Instance instance) {
    return names.stream()
        .allMatch(name -> before.contains(name) || instance.handled().contains(name));
  }

  @Test
  void aSendIsDeliveredIfItsProcessDiesInTheTransaction() {
    try (var instance = Instance.on(cluster.uris(), queue, ".rabbitmq.timeout=3s").ready()) {
      instance.tell("die-in-transaction open");
      await().until(instance::hasEnded);
      assertThat(instance.events("sent")).containsExactly("open");
      assertThat(instance.handled()).isEmpty();
    }

    assertThat(new Reader(open(), queue).ack()).contains("open");
  }
}
