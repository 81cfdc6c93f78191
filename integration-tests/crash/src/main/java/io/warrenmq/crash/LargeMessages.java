package io.warrenmq.crash;

import io.warrenmq.Warren;
import io.warrenmq.harness.Report;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Channels whose backlog is several times the heap. */
@ApplicationScoped
public class LargeMessages {
  @Inject Warren warren;

  String send(String queue, int count, int bytes) {
    String text = "x".repeat(bytes);
    for (int i = 0; i < count; i++) {
      warren.queue(queue).send(text).await().indefinitely();
    }
    return "done";
  }

  /** Slow enough for the handlers to overlap. */
  private static void handle(String text) throws InterruptedException {
    Thread.sleep(100);
    Report.event("handled", text.length());
  }

  @Incoming("concurrent")
  void concurrent(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-0")
  void large0(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-1")
  void large1(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-2")
  void large2(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-3")
  void large3(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-4")
  void large4(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-5")
  void large5(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-6")
  void large6(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-7")
  void large7(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-8")
  void large8(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-9")
  void large9(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-10")
  void large10(String text) throws InterruptedException {
    handle(text);
  }

  @Incoming("large-11")
  void large11(String text) throws InterruptedException {
    handle(text);
  }
}
