package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What a TTL does to a message that waits. */
abstract class ExpiryContract extends ContractTopic {
  private static final Duration TTL = Duration.ofSeconds(3);
  private static final OutgoingMetadata WITH_TTL = OutgoingMetadata.builder().withTtl(TTL).build();

  ExpiryContract(BackendContract contract) {
    super(contract);
  }

  private void setTtlAndBackoff(Duration ttl, Duration backoff) {
    var retry = new RetryPolicy(1000, backoff, 1, backoff, 0);
    policies.put(
        queue, new QueuePolicy(retry, MAX_WAIT, null, null, ttl, QueuePolicy.UNLIMITED, null));
  }

  private void assertExpiresWhileItFails(OutgoingMetadata metadata) {
    var backend = open();
    var reader = new Reader(backend, queue);
    MessageId id = get(send(backend, "stale", metadata));

    await()
        .until(
            () -> {
              Delivery delivery = reader.deliveries.poll();
              if (delivery != null && delivery.claim(() -> {})) {
                delivery.settle(FAILED);
              }
              return stats(backend, queue).dead() == 1;
            });

    assertThat(Instant.now()).isAfter(id.sentAt().plus(TTL));
    assertThat(deathReason(backend)).hasToString("expired");
  }

  @Test
  void aMessagesOwnTtlRunsOnThroughItsRetries() {
    setTtlAndBackoff(null, Duration.ofMillis(1200));
    assertExpiresWhileItFails(WITH_TTL);
  }

  @Test
  void aQueuesTtlRunsOnThroughRetries() {
    setTtlAndBackoff(TTL, Duration.ofMillis(1200));
    assertExpiresWhileItFails(Envelope.NO_METADATA);
  }

  @Test
  void aMessageExpiresDuringABackoffThatIsLongerThanItsTtl() {
    setTtlAndBackoff(null, Duration.ofHours(1));
    assertExpiresWhileItFails(WITH_TTL);
  }

  @Test
  void aMessageThatWasFetchedAheadExpiresBeforeItsHandlerGetsIt() {
    setTtlAndBackoff(TTL, TTL);
    var backend = open();
    var reader = new Reader(backend, queue);
    await().until(() -> stats(backend, queue).consumers() == 1);
    MessageId id = get(send(backend, "stale"));
    Delivery waiting = reader.next();

    await().until(() -> Instant.now().isAfter(id.sentAt().plus(TTL)));

    assertThat(waiting.claim(() -> {})).isFalse();
    await().until(() -> stats(backend, queue).dead() == 1);
  }

  @Test
  void aMessageThatExpiresIntoAnotherQueueHasThatQueuesWholeTtl() {
    String next = queue + "-next";
    policies.put(
        queue,
        policy(MAX_WAIT, Destination.queue(next), TTL.plusMillis(200), QueuePolicy.UNLIMITED));
    policies.put(next, policy(MAX_WAIT, null, TTL, QueuePolicy.UNLIMITED));
    var backend = open(queues(queue, next));
    var reader = new Reader(backend, next);

    get(send(backend, "delayed"));

    assertThat(reader.ack()).isEqualTo("delayed");
  }

  @Test
  void aTtlCountsFromTheDueTimeAndTheDeadLetterKeepsNone() {
    var backend = open();
    Instant start = Instant.now();
    var metadata =
        OutgoingMetadata.builder()
            .withDelay(Duration.ofMillis(400))
            .withTtl(Duration.ofMillis(200));
    MessageId id = get(send(backend, "stale", metadata.build()));

    await().until(() -> stats(backend, queue).dead() == 1);

    assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(598));
    await().during(Duration.ofMillis(300)).until(() -> stats(backend, queue).dead() == 1);
    assertThat(new Reader(backend, queue + ".dead").next().id()).isEqualTo(id);
  }

  @Test
  void aClaimedMessageDoesNotExpireWhileItsHandlerRuns() {
    var backend = open();
    var reader = new Reader(backend, queue);
    await().until(() -> stats(backend, queue).consumers() == 1);
    MessageId id = get(send(backend, "in time", WITH_TTL));
    Delivery running = claimed(reader.next());

    await().until(() -> Instant.now().isAfter(id.sentAt().plus(TTL).plus(QUIET)));

    assertThat(running.settle(Outcome.ACK)).isTrue();
    assertThat(stats(backend, queue).dead()).isZero();
  }

  @Test
  void aRedriveGivesAnExpiredMessageItsWholeTtlAgain() {
    var backend = open();
    get(send(backend, "stale", OutgoingMetadata.builder().withTtl(Duration.ofMillis(500)).build()));
    await().until(() -> stats(backend, queue).dead() == 1);
    Instant redriven = Instant.now();

    assertThat(get(backend.administration().redrive(destination, 1))).isEqualTo(1);

    new Reader(backend, queue + ".dead").next();
    assertThat(Duration.between(redriven, Instant.now())).isGreaterThan(Duration.ofMillis(498));
  }
}
