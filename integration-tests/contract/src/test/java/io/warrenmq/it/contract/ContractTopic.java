package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warrenmq.Feature;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The base of each topic of the contract. Calls to optional features go through it. */
abstract class ContractTopic extends BackendDriver {
  static final Duration AN_HOUR = Duration.ofHours(1);

  /** How long a test watches for something that must not happen. */
  static final Duration QUIET = Duration.ofMillis(300);

  final Destination destination = Destination.queue(queue);
  private final BackendContract contract;

  ContractTopic(BackendContract contract) {
    this.contract = contract;
  }

  /** Close the back end before opening it again, since not every store can be shared. */
  Backend open(Topology topology) {
    return declared(
        contract.open(name -> policies.getOrDefault(name, QueuePolicy.DEFAULT)), topology);
  }

  Backend open() {
    return open(queues(queue));
  }

  /** Skips the test on a back end that lacks the feature. */
  Backend openWith(Feature feature) {
    Backend backend = open(queues());
    assumeTrue(backend.supports(feature), "The back end lacks " + feature);
    return backend;
  }

  /** Sends in order, and waits for every confirm. */
  void sendAll(Backend backend, String... bodies) {
    Sender sender = backend.sender(destination, WhenFull.FAIL);
    Stream.of(bodies)
        .map(body -> send(sender, body, Envelope.NO_METADATA))
        .toList()
        .forEach(BackendDriver::get);
  }

  static Delivery claimed(Delivery delivery) {
    assertThat(delivery.claim(() -> {})).isTrue();
    return delivery;
  }

  static void assertGetsNothing(Reader reader) {
    await().during(QUIET).until(reader.deliveries::isEmpty);
  }

  /** Holds if a message that is sent now is the next that the reader gets. */
  void assertNothingWaits(Backend backend, Reader reader) {
    get(send(backend, "marker"));
    assertThat(reader.ack()).isEqualTo("marker");
  }

  /** Waits for the queue's one dead letter, and tells why it died. */
  String deathReason(Backend backend) {
    await().until(() -> stats(backend, queue).dead() == 1);
    return contract.deathReason(backend, queue);
  }

  KeyOutcome cancel(Backend backend, String key) {
    return get(backend.abilities().keys("cancel").cancel(destination, key));
  }

  KeyOutcome reschedule(Backend backend, String key, Instant dueAt) {
    return get(backend.abilities().keys("reschedule").reschedule(destination, key, dueAt));
  }

  KeyOutcome cancelIn(Transaction transaction, String key) {
    return get(transaction.keys().orElseThrow().cancel(destination, key));
  }

  void setPaused(Backend backend, boolean paused) {
    get(backend.abilities().pausing(paused).setPaused(destination, paused));
  }

  static List<MessageView> browse(Backend backend, String queue, MessageState state) {
    var pages = backend.abilities().browsing().browse(Destination.queue(queue), state);
    return Stream.generate(() -> get(pages.next()))
        .takeWhile(page -> !page.isEmpty())
        .flatMap(List::stream)
        .toList();
  }
}
