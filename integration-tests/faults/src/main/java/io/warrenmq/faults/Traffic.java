package io.warrenmq.faults;

import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** A channel with no faults of its own, which shows whether the application goes on. */
@Singleton
public class Traffic {
  private final AtomicInteger next = new AtomicInteger();
  private final BitSet confirmed = new BitSet();
  private final BitSet handled = new BitSet();

  @Inject
  @Channel("traffic")
  MutinyEmitter<byte[]> emitter;

  void send(int count) {
    for (int i = 0; i < count; i++) {
      int number = next.getAndIncrement();
      emitter.sendAndAwait(ByteBuffer.allocate(1024).putInt(number).array());
      synchronized (this) {
        confirmed.set(number);
      }
    }
  }

  @Incoming("traffic")
  synchronized void handle(byte[] body) {
    handled.set(ByteBuffer.wrap(body).getInt());
  }

  synchronized long confirmedButUnhandled() {
    return confirmed.stream().filter(number -> !handled.get(number)).count();
  }
}
