package io.warrenmq.tooling;

import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.DeadLetterException;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Its handler rejects a "bad" message the first time that it sees it. */
@ApplicationScoped
public class Shop {
  static final int BACKLOG = 20_000;

  @Inject
  @Channel("events")
  MutinyEmitter<String> events;

  @Inject
  @Channel("backlog")
  MutinyEmitter<String> backlog;

  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  void fill(@Observes StartupEvent start, Warren warren) {
    warren.queue("odd").send(new byte[] {(byte) 0xff, 1}).await().indefinitely();
    warren.queue("odd").send("a" + "é".repeat(1_000_000)).await().indefinitely();
    Message<String> later =
        Message.of("x").addMetadata(OutgoingMetadata.ofDelay(Duration.ofDays(9)));
    for (int sent = 1; sent <= BACKLOG; sent++) {
      if (sent % 10_000 == 0) {
        backlog.sendMessageAndAwait(later);
      } else {
        backlog.sendMessageAndForget(later);
      }
    }
  }

  @Incoming("billing")
  void bill(String order, IncomingMetadata delivery) {
    if (order.equals("bad") && seen.add(delivery.getId())) {
      throw new DeadLetterException("No such order");
    }
  }
}
