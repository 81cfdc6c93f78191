package io.warrenmq.recipes;

import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

@ApplicationScoped
public class Checkout {
  @Inject Shop shop;
  @Inject EntityManager database;

  @Inject
  @Channel("shipping")
  MutinyEmitter<Long> shipping;

  @Transactional
  public void buy(Purchase purchase) {
    database.persist(purchase);
    shipping.sendAndAwait(purchase.id);
  }

  @Incoming("shipping")
  @Transactional
  void ship(Long purchaseId) {
    Purchase purchase = database.find(Purchase.class, purchaseId);
    if (purchase != null) { // null if the process died between the send and the commit
      shop.ship(purchase);
    }
  }
}
