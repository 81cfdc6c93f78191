package io.warrenmq.faults;

import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Loops of {@code Emitter.send(Message)} that never look at a result. */
@Singleton
public class SendLoops {
  private static final long ACK_MILLIS = 20;

  private final BitSet handled = new BitSet();
  private final AtomicInteger acked = new AtomicInteger();
  private volatile boolean slow;

  @Inject
  @Channel("loop")
  Emitter<byte[]> emitter;

  void burst(int count, int bytes) {
    for (int i = 0; i < count; i++) {
      emitter.send(message(i, bytes));
    }
  }

  /**
   * Sends until {@link #endSlowAcks}, and then reports its count and the most that were unacked.
   */
  void startSlowAcks(int bytes) {
    slow = true;
    Threads.start(
        "slow-acks",
        () -> {
          int sent = 0;
          int mostUnacked = 0;
          while (slow) {
            emitter.send(message(sent++, bytes));
            mostUnacked = Math.max(mostUnacked, sent - acked.get());
          }
          Report.event("most-unacked", mostUnacked);
          Report.event("sent", sent);
        });
  }

  void endSlowAcks() {
    slow = false;
  }

  private Message<byte[]> message(int number, int bytes) {
    return Message.of(ByteBuffer.allocate(bytes).putInt(number).array(), this::ack);
  }

  private CompletionStage<Void> ack() {
    if (slow) {
      Threads.sleep(ACK_MILLIS);
    }
    acked.incrementAndGet();
    return CompletableFuture.completedFuture(null);
  }

  @Incoming("loop")
  synchronized void handle(byte[] body) {
    handled.set(ByteBuffer.wrap(body).getInt());
  }

  int acked() {
    return acked.get();
  }

  synchronized int handled() {
    return handled.cardinality();
  }
}
