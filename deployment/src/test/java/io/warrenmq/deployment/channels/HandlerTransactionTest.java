package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.Blocking;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Only its own transaction decides about a handler, whatever others run during its call. */
class HandlerTransactionTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.url=jdbc:h2:mem:handlers;DB_CLOSE_DELAY=-1
              quarkus.hibernate-orm.schema-management.strategy=drop-and-create
              quarkus.warren.defaults.backoff.initial=20ms
              quarkus.warren.defaults.max-attempts=3
              """)
          .setForcedDependencies(
              List.of(
                  Dependency.of("io.quarkus", "quarkus-hibernate-orm", Version.getVersion()),
                  Dependency.of("io.quarkus", "quarkus-jdbc-h2", Version.getVersion())));

  @Entity(name = "Charge")
  public static class Charge {
    @Id @GeneratedValue public Long id;
    public String name = "";
  }

  record Paid(String id) {}

  record Tried(String id) {}

  @Inject Seen seen;
  @Inject Shop shop;
  @Inject Warren warren;

  private void settle(String queue) {
    await(warren.queue(queue).send(queue));
    seen.await(queue, 1);
    eventually()
        .until(
            () -> {
              var now = stats(queue);
              return now.ready() + now.delayed() + now.inFlight() == 0;
            });
  }

  @Test
  void aCommitCountsAlthoughAnObserversTransactionRollsBack() {
    settle("pay");

    assertThat(seen.now("pay")).containsExactly(1);
    assertThat(shop.count("pay")).isOne();
  }

  @Test
  void aRollbackIsRetriedAlthoughAnObserversTransactionCommits() {
    settle("marks");

    assertThat(seen.now("marks")).containsExactly(1, 2);
    assertThat(shop.count("marks")).isOne();
    assertThat(shop.count("audit")).isOne();
  }

  @Test
  void aRollbackIsRetriedAlthoughAnOuterInterceptorCommitsAndTheAnnotationIsInherited() {
    settle("wrapped");

    assertThat(seen.now("wrapped")).containsExactly(1, 2);
  }

  @InterceptorBinding
  @Retention(RetentionPolicy.RUNTIME)
  @interface Audited {}

  @Interceptor
  @Audited
  @Priority(Interceptor.Priority.PLATFORM_BEFORE)
  static class Auditor {
    @Inject TransactionManager transactions;

    @AroundInvoke
    Object audit(InvocationContext call) throws Exception {
      Object result = call.proceed();
      transactions.begin();
      transactions.commit();
      return result;
    }
  }

  @Transactional
  abstract static class InTransaction {}

  @ApplicationScoped
  static class Wrapped extends InTransaction {
    @Inject Seen seen;
    @Inject TransactionManager transactions;

    @Incoming("wrapped")
    @Blocking
    @Audited
    void rollBackOnce(String id, IncomingMetadata metadata) throws Exception {
      seen.add(id, metadata.getAttempt());
      if (metadata.getAttempt() == 1) {
        transactions.setRollbackOnly();
      }
    }
  }

  @ApplicationScoped
  static class Shop {
    @Inject Seen seen;
    @Inject EntityManager database;
    @Inject TransactionManager transactions;
    @Inject Event<Paid> paid;
    @Inject Event<Tried> tried;

    private void store(String name) {
      Charge charge = new Charge();
      charge.name = name;
      database.persist(charge);
    }

    @Transactional
    long count(String name) {
      return database
          .createQuery("select count(c) from Charge c where c.name = ?1", Long.class)
          .setParameter(1, name)
          .getSingleResult();
    }

    @Incoming("pay")
    @Transactional
    void pay(String id, IncomingMetadata metadata) {
      seen.add(id, metadata.getAttempt());
      store(id);
      paid.fire(new Paid(id));
    }

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    void receipt(@Observes(during = TransactionPhase.AFTER_SUCCESS) Paid event) {
      throw new IllegalStateException("The receipt failed");
    }

    @Incoming("marks")
    @Transactional
    void marks(String id, IncomingMetadata metadata) throws Exception {
      seen.add(id, metadata.getAttempt());
      store(id);
      tried.fire(new Tried(id));
      if (metadata.getAttempt() == 1) {
        transactions.setRollbackOnly();
      }
    }

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    void audit(@Observes(during = TransactionPhase.AFTER_FAILURE) Tried event) {
      store("audit");
    }
  }
}
