package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.backend.RetryPolicy;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ExpiryIT extends BackendFixture {
  private static final Duration TTL = Duration.ofSeconds(3);
  private static final OutgoingMetadata WITH_TTL = OutgoingMetadata.builder().withTtl(TTL).build();

  private void setTtlAndBackoff(Duration ttl, Duration backoff) {
    var retry = new RetryPolicy(1000, backoff, 1, backoff, 0);
    policies.put(
        queue, new QueuePolicy(retry, PATIENCE, null, null, ttl, QueuePolicy.UNLIMITED, null));
  }

  private void assertExpiresWhileItFails(OutgoingMetadata metadata) throws Exception {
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
    try (Connection other = cluster.connect()) {
      var headers = other.createChannel().basicGet(queue + ".dead", true).getProps().getHeaders();
      assertThat(headers.getOrDefault("x-warren-death-reason", headers.get("x-last-death-reason")))
          .hasToString("expired");
    }
  }

  @Test
  void aMessagesOwnTtlRunsOnThroughItsRetries() throws Exception {
    setTtlAndBackoff(null, Duration.ofMillis(1200));
    assertExpiresWhileItFails(WITH_TTL);
  }

  @Test
  void aQueuesTtlRunsOnThroughRetries() throws Exception {
    setTtlAndBackoff(TTL, Duration.ofMillis(1200));
    assertExpiresWhileItFails(Envelope.NO_METADATA);
  }

  @Test
  void aMessageExpiresDuringABackoffThatIsLongerThanItsTtl() throws Exception {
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
        policy(PATIENCE, Destination.queue(next), TTL.plusMillis(200), QueuePolicy.UNLIMITED));
    policies.put(next, policy(PATIENCE, null, TTL, QueuePolicy.UNLIMITED));
    var backend = open(queues(queue, next));
    var reader = new Reader(backend, next);

    get(send(backend, "delayed"));

    assertThat(reader.ack()).isEqualTo("delayed");
  }
}
