package io.warrenmq.crash;

import io.quarkus.narayana.jta.QuarkusTransaction;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.Warren;
import io.warrenmq.harness.Report;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** A row, a send and a cancel in one transaction, which may stall on either side of its commit. */
@ApplicationScoped
public class Orders {
  @Inject Warren warren;
  @Inject Instance<EntityManager> database;
  @Inject TransactionSynchronizationRegistry transaction;

  @Inject
  @Channel("orders")
  MutinyEmitter<Integer> emitter;

  /** Works in the background, so that other commands go on beside a stalled transaction. */
  String place(int id, String stall) {
    new Thread(() -> QuarkusTransaction.requiringNew().run(() -> work(id, stall))).start();
    return "begun";
  }

  private void work(int id, String stall) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    database.get().persist(purchase);
    database.get().flush();
    emitter.sendAndAwait(id);
    warren.queue("timers").cancel("cart-" + id).await().indefinitely();
    if (stall.equals("before-commit")) {
      stall(id);
    } else if (stall.equals("after-commit")) {
      // The last to register is the first to hear, so Warren never learns of this commit.
      transaction.registerInterposedSynchronization(
          new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
              stall(id);
            }
          });
    }
  }

  private static void stall(int id) {
    Report.event("stalled", id);
    new Semaphore(0).acquireUninterruptibly();
  }

  @Incoming("orders")
  @Transactional
  void ship(Integer id) {
    Report.event(
        "order",
        id
            + (database.get().find(Purchase.class, id) == null
                ? " without its row"
                : " with its row"));
  }
}
