package io.warrenmq.it.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.Feature;
import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Counting, purging, deleting and browsing. */
abstract class AdministrationContract extends ContractTopic {
  AdministrationContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void theCountsShowWhatIsReadyAndTheListHasTheQueue() {
    var backend = open();
    sendAll(backend, "a", "b");
    get(send(backend, "later", OutgoingMetadata.ofDelay(AN_HOUR)));

    await().until(() -> stats(backend, queue).ready() == 2);
    assertThat(stats(backend, queue).delayed()).as("one, or unknown").isIn(1L, -1L);
    assertThat(get(backend.administration().queues()))
        .filteredOn(it -> it.name().equals(queue))
        .extracting(QueueStats::ready)
        .containsExactly(2L);
  }

  @Test
  void everyCallOnAnUnknownQueueFails() {
    Administration administration = open(queues()).administration();

    List.of(
            administration.stats(destination),
            administration.purge(destination, MessageState.READY),
            administration.redrive(destination, 1),
            administration.delete(queue))
        .forEach(
            call ->
                assertFails(call)
                    .isInstanceOf(UnknownQueueException.class)
                    .hasMessageContaining(queue));
  }

  @Test
  void aPurgeRemovesAndCountsOnlyTheMessagesInItsState() {
    var backend = withADeadLetter(open());
    sendAll(backend, "a", "b");

    assertThat(get(backend.administration().purge(destination, MessageState.READY))).isEqualTo(2);
    get(send(backend, "kept"));
    assertThat(get(backend.administration().purge(destination, MessageState.DEAD))).isEqualTo(1);

    assertThat(stats(backend, queue).dead()).isZero();
    assertThat(new Reader(backend, queue).ack()).isEqualTo("kept");
  }

  @Test
  void aDeleteRemovesAQueueWithItsMessagesAndLeavesItsDeadLetters() {
    withADeadLetter(open()).close();
    var backend = open(queues());
    get(send(backend, "deleted"));
    await().until(() -> stats(backend, queue).consumers() == 0);

    get(backend.administration().delete(queue));

    assertFails(backend.administration().stats(destination))
        .isInstanceOf(UnknownQueueException.class);
    assertThat(new Reader(backend, queue + ".dead").ack()).isEqualTo("dead");
    assertNothingWaits(backend, new Reader(backend, queue));
  }

  @Test
  void aDeleteOnlyEmptiesAQueueThatTheApplicationDeclared() {
    var backend = open();
    sendAll(backend, "a", "b");

    get(backend.administration().delete(queue));

    assertThat(stats(backend, queue).ready()).isZero();
    assertNothingWaits(backend, new Reader(backend, queue));
  }

  @Test
  void aBrowseShowsEachStateInOrderAndConsumesNothing() {
    var backend = withADeadLetter(openWith(Feature.BROWSE));
    String[] ready = IntStream.range(0, 600).mapToObj(Integer::toString).toArray(String[]::new);
    sendAll(backend, ready);
    get(send(backend, "later", OutgoingMetadata.ofDelay(AN_HOUR.multipliedBy(2))));
    get(send(backend, "sooner", OutgoingMetadata.ofDelay(AN_HOUR)));

    assertThat(bodies(backend, MessageState.READY)).containsExactly(ready);
    assertThat(bodies(backend, MessageState.DELAYED)).containsExactly("sooner", "later");
    assertThat(bodies(backend, MessageState.DEAD)).containsExactly("dead");
    assertThat(new Reader(backend, queue).ack(ready.length)).containsExactly(ready);
  }

  @Test
  void aDeleteLeavesAQueueThatHasAConsumer() {
    var backend = open(queues());
    var reader = new Reader(backend, queue);
    await().ignoreExceptions().until(() -> stats(backend, queue).consumers() == 1);

    get(backend.administration().delete(queue));

    assertThat(stats(backend, queue).consumers()).isEqualTo(1);
    assertNothingWaits(backend, reader);
  }

  private Backend withADeadLetter(Backend backend) {
    get(send(backend, "dead"));
    var reader = new Reader(backend, queue);
    reader.next(REJECTED);
    await().until(() -> stats(backend, queue).dead() == 1);
    reader.subscription.close();
    await().until(() -> stats(backend, queue).consumers() == 0);
    return backend;
  }

  private List<String> bodies(Backend backend, MessageState state) {
    return browse(backend, queue, state).stream()
        .map(view -> new String(view.body(), UTF_8))
        .toList();
  }
}
