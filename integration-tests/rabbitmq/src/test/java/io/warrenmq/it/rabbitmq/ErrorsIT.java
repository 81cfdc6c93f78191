package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import io.warrenmq.runtime.rabbitmq.connection.NodeUri;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An Error on any thread of the back end fails liveness and every caller, and the stop ends. */
class ErrorsIT extends BackendFixture {
  private static final String CAUSE = "no heap left";

  private static void throwError() {
    throw new OutOfMemoryError(CAUSE);
  }

  /** Its timeout is longer than a test waits, so only a prompt failure passes. */
  private RabbitBackend openWithFatalPolicy() {
    return open(
        new RabbitSettings(
            NodeUri.parse(cluster.uris()),
            null,
            Duration.ofMinutes(10),
            "test",
            name -> {
              if (name.equals("fatal")) {
                throwError();
              }
              return policies.getOrDefault(name, QueuePolicy.DEFAULT);
            },
            1 << 20,
            32 << 20),
        queues(queue));
  }

  private void assertHasFailed(RabbitBackend backend) {
    await().until(() -> backend.monitor().condition().failure() != null);
    assertThat(backend.monitor().condition().failure()).contains("OutOfMemoryError", CAUSE);
    assertFails(send(backend, "late")).hasMessageContaining(CAUSE);
    assertFails(backend.administration().queues()).hasMessageContaining(CAUSE);
    get(CompletableFuture.runAsync(backend::close));
  }

  private static Confirm whenStored(Runnable action) {
    return new Confirm() {
      @Override
      public void stored(MessageId id) {
        action.run();
      }

      @Override
      public void refused(WarrenException reason) {}
    };
  }

  @Test
  void onThePublishingThread() {
    var backend = openWithFatalPolicy();
    var sender = backend.sender(Destination.queue("fatal"), WhenFull.WAIT);

    assertFails(send(sender, "", Envelope.NO_METADATA)).hasMessageContaining(CAUSE);
    assertHasFailed(backend);
  }

  @Test
  void onTheConsumingThread() {
    var backend = openWithFatalPolicy();

    // Declaring a queue looks up the policy of its dead-letter queue.
    policies.put(
        queue + "-new", policy(MAX_WAIT, Destination.queue("fatal"), null, QueuePolicy.UNLIMITED));
    backend.subscribe(queue + "-new", 1, delivery -> {}).request(1);

    assertHasFailed(backend);
  }

  @Test
  void onTheAdministrationThread() {
    var backend = openWithFatalPolicy();

    assertFails(backend.declare(queues("fatal"))).hasMessageContaining(CAUSE);
    assertHasFailed(backend);
  }

  @Test
  void onTheThreadThatReadsConfirms() {
    var backend = openWithFatalPolicy();
    var sender = backend.sender(Destination.queue(queue), WhenFull.WAIT);

    sender.send(envelope("", Envelope.NO_METADATA), whenStored(ErrorsIT::throwError));
    var behind = Stream.generate(() -> send(sender, "", Envelope.NO_METADATA)).limit(50).toList();

    await().until(() -> behind.stream().allMatch(CompletableFuture::isDone));
    assertHasFailed(backend);
  }

  @Test
  void onTheThreadThatReadsDeliveriesAndAnotherInstanceGetsTheMessage() {
    var backend = openWithFatalPolicy();
    get(send(backend, "kept"));

    backend.subscribe(queue, 1, delivery -> throwError()).request(1);

    await().until(() -> backend.monitor().condition().failure() != null);
    assertThat(new Reader(open(), queue).ack()).isEqualTo("kept");
    assertHasFailed(backend);
  }

  @Test
  void onTheTimer() {
    policies.put(queue, policy(Duration.ofMillis(100), null, null, QueuePolicy.UNLIMITED));
    var backend = openWithFatalPolicy();
    get(send(backend, "slow"));

    new Reader(backend, queue).next().claim(ErrorsIT::throwError);

    assertHasFailed(backend);
  }

  @Test
  void aRollbackAfterTheErrorStillRemovesItsSends() {
    var backend = openWithFatalPolicy();
    Transaction transaction = backend.join();
    get(send(transaction.sender(Destination.queue(queue)), "undone", Envelope.NO_METADATA));
    List<String> before = transactionQueues();
    assertFails(backend.declare(queues("fatal"))).hasMessageContaining(CAUSE);

    get(transaction.rollback());
    backend.close();

    assertThat(before).containsAll(transactionQueues());
    assertThat(transactionQueues()).hasSize(before.size() - 3);
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void aCallbackThatThrowsAnExceptionCostsNoOtherSendItsConfirm() {
    var backend = open();
    var sender = backend.sender(Destination.queue(queue), WhenFull.WAIT);
    List<CompletableFuture<MessageId>> others = new ArrayList<>();

    for (int i = 0; i < 10; i++) {
      sender.send(
          envelope("", Envelope.NO_METADATA),
          whenStored(
              () -> {
                throw new IllegalStateException("A faulty callback");
              }));
      others.add(send(sender, "", Envelope.NO_METADATA));
    }

    assertThat(others.stream().map(BackendFixture::get)).doesNotHaveDuplicates();
    assertThat(backend.monitor().condition().failure()).isNull();
  }

  @Test
  void afterHandlersHaveFilledTheHeapASendIsHandledOrRefusedAndTheStopEnds() throws Exception {
    try (var instance = Instance.on(cluster.uris(), queue, "-Xmx64m").ready()) {
      BooleanSupplier failed = () -> instance.log().contains("needs a restart");
      instance.tell("load busy");
      await().until(() -> !instance.handled().isEmpty());
      // Sent from outside, since the thread that reads the commands would not survive a full heap.
      var sender = open();
      for (int i = 0; i < 3; i++) {
        get(send(sender, "{\"name\":\"greedy\",\"failures\":0,\"due\":0}"));
      }
      await().until(() -> instance.events("exhausted").size() >= 3 || failed.getAsBoolean());

      instance.tell("send probe 1 0");

      await().until(() -> instance.handled().contains("probe0") || failed.getAsBoolean());
      instance.stop();
    }
  }
}
