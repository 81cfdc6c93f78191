package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quarkus.arc.Arc;
import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TransactionsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.url=jdbc:h2:mem:shop
              quarkus.hibernate-orm.schema-management.strategy=drop-and-create
              quarkus.warren.defaults.backoff.initial=20ms
              quarkus.warren.max-message-size=64K
              """)
          .setForcedDependencies(
              List.of(
                  Dependency.of("io.quarkus", "quarkus-hibernate-orm", Version.getVersion()),
                  Dependency.of("io.quarkus", "quarkus-jdbc-h2", Version.getVersion())))
          .setLogRecordPredicate(
              line ->
                  line.getLoggerName().startsWith("com.arjuna")
                      && line.getLevel().intValue() > Level.INFO.intValue())
          .assertLogRecords(
              records -> assertThat(lines(records)).noneMatch(line -> line.contains("threads")));

  @Entity(name = "Purchase")
  public static class Purchase {
    @Id String id;

    @PostPersist
    void flushed() {
      if (id.equals("listened")) {
        Arc.container().instance(Shop.class).get().announce(new Placed(id));
      }
    }
  }

  record Placed(String id) {}

  @Inject Seen seen;
  @Inject Shop shop;
  @Inject Warren warren;
  @Inject UserTransaction transaction;
  @Inject Event<Placed> placed;

  @Inject
  @Channel("placed")
  MutinyEmitter<String> orders;

  @Inject
  @Channel("many")
  MutinyEmitter<Integer> many;

  @Inject
  @Channel("stages")
  Emitter<byte[]> stages;

  @Test
  void noHandlerRunsBeforeASlowCommit() throws Exception {
    transaction.begin();
    shop.store("slow");
    orders.sendAndAwait("slow");
    eventually().during(ofMillis(300)).until(() -> seen.now("slow").isEmpty());
    transaction.commit();

    assertThat(seen.await("slow", 1)).containsExactly("found");
  }

  @Test
  void aRollbackRemovesTheSend() throws Exception {
    transaction.begin();
    orders.sendAndAwait("undone");
    orders.sendAndForget("undone");
    transaction.rollback();
    orders.sendAndAwait("after undone");

    seen.await("after undone", 1);
    assertThat(seen.now("undone")).isEmpty();
    awaitDrained("placed");
  }

  @Test
  void aRefusedSendThatNobodyAwaitsRollsTheTransactionBack() throws Exception {
    transaction.begin();
    shop.store("lost");
    stages.send(Message.of(new byte[100_000]));

    assertThatThrownBy(transaction::commit)
        .isInstanceOf(RollbackException.class)
        .hasRootCauseInstanceOf(MessageTooLargeException.class);
    assertThat(shop.has("lost")).isFalse();
  }

  @Test
  void aSendFailsInATransactionThatCannotCommit() throws Exception {
    transaction.begin();
    transaction.setRollbackOnly();

    assertThatThrownBy(() -> orders.sendAndAwait("doomed"))
        .hasMessageContaining("can no longer commit");
    transaction.rollback();
  }

  @Test
  void anObserverOfTheCommitSendsOutsideIt() throws Exception {
    transaction.begin();
    shop.store("observed");
    placed.fire(new Placed("observed"));
    transaction.commit();

    assertThat(seen.await("observed", 1)).containsExactly("found");
  }

  @Test
  void anEntityListenerSendsDuringTheCommitsOwnFlush() throws Exception {
    transaction.begin();
    shop.store("listened");
    transaction.commit();

    assertThat(seen.await("listened", 1)).containsExactly("found");
  }

  @Test
  void tenThousandAwaitedSendsLeakNoTransactionToAnotherThread() throws Exception {
    Thread sender = Thread.currentThread();
    for (int i = 0; i < 10_000; i++) {
      transaction.begin();
      if (i % 2 == 0) {
        many.sendAndAwait(i);
      } else {
        Thread continuing = await(many.send(i).map(sent -> Thread.currentThread()));
        assertThat(continuing).isSameAs(sender);
      }
      transaction.commit();
    }

    assertThat(seen.await("many", 10_000))
        .hasSize(10_000)
        .containsOnly(Status.STATUS_NO_TRANSACTION);
  }

  @Test
  void aUniFromATransactionalMethodSendsWithItsCommit() throws Exception {
    await(shop.storeAndSendLater("returned"));
    transaction.begin();
    shop.store("kept");
    Uni<Void> kept = orders.send("kept");
    transaction.commit();
    await(kept);

    assertThat(seen.await("returned", 1)).containsExactly("found");
    assertThat(seen.await("kept", 1)).containsExactly("found");
  }

  private static Uni<Void> elsewhere() {
    return Uni.createFrom().voidItem().onItem().delayIt().by(ofMillis(50));
  }

  @Test
  void theApiAnswersOnTheTransactionsThreadAndItsRefusalRollsBack() throws Exception {
    transaction.begin();
    Thread continuing = await(warren.queue("unread").send("x").map(id -> Thread.currentThread()));
    Throwable refusal = catchThrowable(() -> await(warren.queue("unread").send(new Object())));

    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
    assertThat(refusal).hasMessageContaining("cannot be written as JSON");
    assertThat(continuing).isSameAs(Thread.currentThread());
  }

  @Test
  void anInputThatIsPassedOnInATransactionIsAckedOnlyByTheCommit() {
    await(warren.queue("forwarded").send("x"));

    assertThat(seen.await("forwarded 3", 1)).hasSize(1);
    awaitDrained("forwarded");
    assertThat(seen.now("forwarded after"))
        .satisfiesExactly(
            failure -> assertThat(failure).asString().contains("the handler's own failure"),
            failure -> assertThat(failure).asString().contains("rolled back"));
    assertThat(List.of(seen.now("forwarded 1"), seen.now("forwarded 2"))).allMatch(List::isEmpty);
  }

  @Test
  void aTransactionalProcessorsSendsFollowItsOutcome() {
    await(warren.queue("requests").send("retried"));

    assertThat(seen.await("retried", 1)).containsExactly("found");
    assertThat(seen.await("attempt 2", 1)).hasSize(1);
    awaitDrained("requests");
    assertThat(seen.now("attempt 1")).isEmpty();
  }

  @ApplicationScoped
  static class Shop {
    @Inject Seen seen;
    @Inject EntityManager database;
    @Inject TransactionManager transactions;

    @Inject
    @Channel("placed")
    MutinyEmitter<String> orders;

    void store(String id) {
      Purchase purchase = new Purchase();
      purchase.id = id;
      database.persist(purchase);
    }

    @Transactional
    boolean has(String id) {
      return database.find(Purchase.class, id) != null;
    }

    void announce(@Observes(during = TransactionPhase.AFTER_SUCCESS) Placed event) {
      orders.sendAndAwait(event.id());
    }

    @Incoming("placed")
    @Transactional
    void check(String id) {
      seen.add(id, has(id) ? "found" : "missing");
    }

    @Incoming("requests")
    @Outgoing("placed")
    @Transactional
    String place(String id, IncomingMetadata metadata) {
      store(id);
      orders.sendAndAwait("attempt " + metadata.getAttempt());
      if (metadata.getAttempt() == 1) {
        throw new IllegalStateException("rolled back");
      }
      return id;
    }

    @Transactional
    Uni<Void> storeAndSendLater(String id) {
      store(id);
      return elsewhere().chain(() -> orders.send(id)).chain(TransactionsTest::elsewhere);
    }

    @Incoming("forwarded")
    @Transactional
    CompletionStage<Void> forward(Message<String> input) throws Exception {
      IncomingMetadata metadata = input.getMetadata(IncomingMetadata.class).orElseThrow();
      metadata.getLastFailure().ifPresent(failure -> seen.add("forwarded after", failure));
      CountDownLatch acked = new CountDownLatch(1);
      orders.sendMessageAndForget(
          Message.of(
              "forwarded " + metadata.getAttempt(), () -> input.ack().thenRun(acked::countDown)));
      hold(acked);
      if (metadata.getAttempt() == 1) {
        throw new IllegalStateException("the handler's own failure");
      }
      if (metadata.getAttempt() == 2) {
        transactions.setRollbackOnly();
      }
      return completedFuture(null);
    }

    @Incoming("many")
    void count(int ignored) throws Exception {
      seen.add("many", transactions.getStatus());
    }
  }
}
