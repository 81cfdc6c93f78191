package io.warrenmq.faults;

import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** A handler that fills the heap in its first attempt at each message, beside a busy channel. */
@Singleton
public class HeapFiller {
  private final Set<Integer> seen = ConcurrentHashMap.newKeySet();
  private final Set<Integer> retried = ConcurrentHashMap.newKeySet();
  private volatile boolean busy;

  @Inject Traffic traffic;
  @Inject Inspection inspection;

  @Inject
  @Channel("heap")
  MutinyEmitter<byte[]> emitter;

  /** Returns how many messages had a second attempt, once all have or liveness is down. */
  int fill(int times) throws InterruptedException {
    busy = true;
    Thread sender = Threads.start("traffic", this::keepBusy);
    for (int i = 0; i < times; i++) {
      emitter.sendAndForget(new byte[] {(byte) i});
    }
    while (!hasEnded(times)) {
      Thread.sleep(100);
    }
    busy = false;
    sender.join();
    return retried.size();
  }

  private boolean hasEnded(int times) {
    try {
      return retried.size() == times || inspection.liveness().startsWith("DOWN");
    } catch (OutOfMemoryError stillFull) {
      return false;
    }
  }

  private void keepBusy() {
    while (busy) {
      try {
        traffic.send(1);
      } catch (RuntimeException | OutOfMemoryError refused) {
        Thread.onSpinWait();
      }
    }
  }

  @Incoming("heap")
  void handle(byte[] body) {
    int number = body[0];
    if (seen.add(number)) {
      List<long[]> hoard = new ArrayList<>();
      while (hoard.size() < Integer.MAX_VALUE) {
        hoard.add(new long[128]);
      }
    }
    retried.add(number);
  }
}
