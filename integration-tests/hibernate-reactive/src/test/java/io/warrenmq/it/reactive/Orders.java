package io.warrenmq.it.reactive;

import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

@Singleton
class Orders {
  final List<String> received = new CopyOnWriteArrayList<>();
  private final AtomicInteger checkOuts = new AtomicInteger();

  @Inject
  @Channel("orders")
  MutinyEmitter<String> emitter;

  @Incoming("orders")
  void receive(String order) {
    received.add(order);
  }

  @Incoming("carts")
  @WithTransaction
  Uni<Void> checkOut(String cart) {
    int attempt = checkOuts.incrementAndGet();
    Uni<Void> sent = emitter.send(cart + " in attempt " + attempt);
    return attempt == 1 ? sent.onItem().failWith(() -> new IllegalStateException("busy")) : sent;
  }

  @WithTransaction
  Uni<Void> withTransaction(Supplier<Uni<Void>> work) {
    return work.get();
  }
}
