package io.warrenmq.faults;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Until it is released, each call blocks for three seconds and then for the release. */
@Singleton
public class SlowHandler {
  private final CountDownLatch release = new CountDownLatch(1);
  private final AtomicInteger running = new AtomicInteger();

  @Inject
  @Channel("slow")
  MutinyEmitter<byte[]> emitter;

  void send(int count) {
    for (int i = 0; i < count; i++) {
      emitter.sendAndForget(new byte[0]);
    }
  }

  @Incoming("slow")
  @Blocking(ordered = false)
  void handle(byte[] body) {
    int threads = running.incrementAndGet();
    if (release.getCount() > 0) {
      Threads.sleep(3000);
      Report.event("blocked", threads);
      Threads.await(release);
    }
    running.decrementAndGet();
    Report.event("handled", threads);
  }

  int running() {
    return running.get();
  }

  void release() {
    release.countDown();
  }
}
