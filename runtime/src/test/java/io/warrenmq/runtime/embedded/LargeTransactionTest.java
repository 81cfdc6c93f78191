package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class LargeTransactionTest {
  private static final int SENDS = 100_000;
  private static final int WINDOW = 5_000;
  private static final Destination QUEUE = Destination.queue("q");

  /** The defaults in a heap of 64 MB. */
  private static final BrokerSettings SMALL_HEAP = Setup.limits(8 << 20, 8 << 20, 32 << 20, 0);

  @Test
  @Timeout(120)
  void aTransactionMaySendManyTimesTheLimitOfUnconfirmedBytes(@TempDir Path directory) {
    Envelope kilobyte = Client.envelope("x".repeat(1024), Envelope.NO_METADATA);
    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, SMALL_HEAP)) {
      Transaction transaction = broker.join();
      for (int sent = 0; sent < SENDS; sent += WINDOW) {
        IntStream.range(0, WINDOW)
            .mapToObj(i -> Client.confirmed(confirm -> transaction.send(QUEUE, kilobyte, confirm)))
            .toList()
            .forEach(CompletableFuture::join);
      }
      assertThat(broker.administration().stats(QUEUE).join().ready()).isZero();

      transaction.commit().join();

      assertThat(broker.administration().stats(QUEUE).join().ready()).isEqualTo(SENDS);
    }
  }
}
