package io.warrenmq.recipes;

import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

@ApplicationScoped
public class SearchIndex {
  @Inject Shop shop;

  @Inject
  @Channel("reindex")
  MutinyEmitter<String> reindex;

  public Uni<Void> edited(String productId) {
    var metadata =
        OutgoingMetadata.builder()
            .withDelay(Duration.ofSeconds(10))
            .withKey(productId, OnDuplicate.REPLACE)
            .build();
    return reindex.sendMessage(Message.of(productId).addMetadata(metadata));
  }

  @Incoming("reindex")
  void quiet(String productId) {
    shop.reindex(productId);
  }
}
