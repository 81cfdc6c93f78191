package io.warrenmq.it.rabbitmq;

import static io.warrenmq.it.rabbitmq.BackendFixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterIT {
  private static final String QUEUE = "orders";

  @Test
  void killingANodeAndAnInstanceUnderLoadLosesNoCompletedSend() {
    try (var cluster = Cluster.start(3);
        var doomed = Instance.on(cluster.uris(), QUEUE).ready();
        var survivor = Instance.on(cluster.uris(), QUEUE).ready()) {
      String table = cluster.ctl("list_queues name leader members");
      assertThat(table).containsPattern("(?m)^" + QUEUE + "(\\W+node\\d@localhost){4}");
      int leader = nodeIn(table, QUEUE);
      doomed.tell("load a");
      survivor.tell("load b");
      await()
          .until(() -> doomed.events("sent").size() > 600 && survivor.events("sent").size() > 600);

      cluster.kill(leader);
      doomed.kill();
      Set<String> pending = unhandled(doomed, survivor);
      int sentBefore = survivor.events("sent").size();
      await().until(() -> survivor.events("sent").size() > sentBefore + 600);
      survivor.tell("rest");
      await().until(() -> !survivor.events("resting").isEmpty());

      assertThat(pending).as("delays and retries pending at the kill").isNotEmpty();
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(() -> assertThat(unhandled(doomed, survivor)).isEmpty());
      assertThat(doomed.events("early")).isEmpty();
      assertThat(survivor.events("early")).isEmpty();
    }
  }

  private static int nodeIn(String table, String queue) {
    Matcher row = Pattern.compile("(?m)^" + queue + "\\s.*?node(\\d)@").matcher(table);
    assertThat(row.find()).as(table).isTrue();
    return Integer.parseInt(row.group(1));
  }

  private static Set<String> unhandled(Instance... instances) {
    Set<String> names = new HashSet<>();
    Stream.of(instances).forEach(instance -> names.addAll(instance.events("sent")));
    Stream.of(instances).forEach(instance -> names.removeAll(instance.handled()));
    return names;
  }
}
