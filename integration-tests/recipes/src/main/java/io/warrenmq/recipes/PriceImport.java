package io.warrenmq.recipes;

import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

@ApplicationScoped
public class PriceImport {
  @Inject Shop shop;

  @Inject
  @Channel("price-import")
  MutinyEmitter<String> runs;

  void start(@Observes StartupEvent event) {
    scheduleNext();
  }

  @Incoming("price-import")
  void run(String ignored) {
    try {
      shop.importPrices();
    } catch (RuntimeException e) {
      Logger.getLogger(PriceImport.class).error("The import failed; the next one is in an hour", e);
    }
    scheduleNext();
  }

  void scheduleNext() {
    var metadata =
        OutgoingMetadata.builder()
            .withDelay(Duration.ofHours(1))
            .withKey("next", OnDuplicate.KEEP)
            .build();
    runs.sendMessageAndAwait(Message.of("run").addMetadata(metadata));
  }
}
