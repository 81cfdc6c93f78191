package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofHours;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.OutgoingInterceptor;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.smallrye.reactive.messaging.memory.InMemoryConnector;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageState;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Inject;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletionStage;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction's messages match its outcome, whatever goes wrong in it. */
class TransactionFaultsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.datasource.db-kind=h2
              quarkus.datasource.jdbc.driver=%s
              quarkus.datasource.jdbc.url=jdbc:h2:mem:faults;DB_CLOSE_DELAY=-1
              quarkus.hibernate-orm.schema-management.strategy=drop-and-create
              quarkus.warren.defaults.backoff.initial=20ms
              quarkus.warren.max-unconfirmed-bytes=16M
              mp.messaging.incoming.foreign.connector=smallrye-in-memory
              """
              .formatted(FaultyDriver.class.getName()))
          .setForcedDependencies(
              List.of(
                  Dependency.of("io.quarkus", "quarkus-hibernate-orm", Version.getVersion()),
                  Dependency.of("io.quarkus", "quarkus-jdbc-h2", Version.getVersion())));

  /** Makes the next commit of its thread fail with this SQLSTATE. */
  private static final ThreadLocal<String> COMMIT_FAULT = new ThreadLocal<>();

  private static final String CONNECTION_LOST = "08006";
  private static final String CONSTRAINT_VIOLATED = "23505";

  @Entity(name = "Basket")
  public static class Basket {
    @Id public String id;
    @ElementCollection public List<String> items = new ArrayList<>();
  }

  @Inject Seen seen;
  @Inject Shop shop;
  @Inject Warren warren;
  @Inject UserTransaction transaction;
  @Inject @Any InMemoryConnector otherConnector;

  @Inject
  @Channel("placed")
  MutinyEmitter<String> orders;

  @Inject
  @Channel("bulk")
  MutinyEmitter<byte[]> bulk;

  private void assertNeverDelivered(String payload) {
    orders.sendAndAwait("after " + payload);
    seen.await("after " + payload, 1);
    awaitDrained("placed");
    assertThat(seen.now(payload)).isEmpty();
  }

  @Test
  void aCommitWhoseAnswerIsLostDeliversItsSendsAndRemovesNothing() throws Exception {
    OutgoingMetadata timer = OutgoingMetadata.builder().withDelay(ofHours(1)).withKey("k").build();
    await(warren.queue("timers").send("x", timer));
    transaction.begin();
    shop.store("in doubt");
    orders.sendAndForget("in doubt");
    await(warren.queue("timers").cancel("k"));
    await(
        warren
            .queue("timers")
            .send("y", timer.toBuilder().withKey("k", OnDuplicate.REPLACE).build()));
    COMMIT_FAULT.set(CONNECTION_LOST);

    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

    assertThat(shop.has("in doubt")).isTrue();
    seen.await("in doubt", 1);
    assertThat(stats("timers").delayed()).isEqualTo(2);
  }

  @Test
  void aConstraintThatFailsAtTheCommitIsARollback() throws Exception {
    transaction.begin();
    shop.store("violated");
    orders.sendAndForget("violated");
    COMMIT_FAULT.set(CONSTRAINT_VIOLATED);

    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

    assertThat(shop.has("violated")).isFalse();
    assertNeverDelivered("violated");
  }

  @Test
  void aFlushThatFailsAtTheCommitIsARollback() throws Exception {
    shop.store("twice");
    transaction.begin();
    orders.sendAndForget("twice");
    shop.store("twice");

    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

    assertNeverDelivered("twice");
  }

  @ParameterizedTest
  @ValueSource(strings = {"exception", "error"})
  void anInterceptorThatThrowsRollsTheTransactionBack(String fault) throws Exception {
    transaction.begin();
    shop.store(fault);
    orders.sendAndForget(fault);

    assertThatThrownBy(transaction::commit).hasRootCauseMessage("from the interceptor");

    assertThat(shop.has(fault)).isFalse();
  }

  @Test
  void anotherConnectorsInputIsAckedOnlyByTheCommit() {
    for (String payload : List.of("rolled back", "committed")) {
      otherConnector
          .source("foreign")
          .send(
              Message.of(payload)
                  .withAck(() -> note("input " + payload, "acked"))
                  .withNack(reason -> note("input " + payload, "nacked")));
    }

    assertThat(seen.await("input rolled back", 1)).containsOnly("nacked");
    assertThat(seen.await("input committed", 1)).containsExactly("acked");
    seen.await("committed", 1);
    assertNeverDelivered("rolled back");
    assertThat(seen.now("input rolled back")).containsOnly("nacked");
  }

  private CompletionStage<Void> note(String name, String what) {
    seen.add(name, what);
    return completedFuture(null);
  }

  @Test
  void aHundredThousandSendsCommitInOneTransaction() throws Exception {
    byte[] kilobyte = new byte[1024];
    transaction.setTransactionTimeout(600);
    transaction.begin();
    IntStream.range(0, 100_000).forEach(i -> bulk.sendAndForget(kilobyte));

    transaction.commit();

    assertThat(stats("bulk").ready()).isEqualTo(100_000);
  }

  @Test
  void aProcessorWhoseResultCannotBeWrittenCommitsItsWorkOnce() {
    shop.store("lazy");

    await(warren.queue("lookups").send("lazy"));

    eventually().until(() -> stats("lookups").dead() == 1);
    assertThat(seen.now("looked up")).hasSize(1);
    assertThat(await(warren.queue("lookups").browse(MessageState.DEAD).toUni()).lastFailure())
        .hasValueSatisfying(text -> assertThat(text).contains("cannot be written as JSON"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"acks-itself", "marks-rollback", "processes"})
  void aHandlerThatReturnsFromATransactionThatRollsBackIsRetried(String queue) {
    await(warren.queue(queue).send(queue));

    eventually().until(() -> shop.has(queue));
    awaitDrained(queue);
    assertThat(seen.now("attempts at " + queue)).containsExactly(1, 2);
    assertNeverDelivered("output 1");
  }

  @ApplicationScoped
  static class Shop {
    @Inject Seen seen;
    @Inject EntityManager database;
    @Inject TransactionManager transactions;

    @Inject
    @Channel("placed")
    MutinyEmitter<String> orders;

    @Transactional
    void store(String id) {
      Basket basket = new Basket();
      basket.id = id;
      database.persist(basket);
    }

    @Transactional
    boolean has(String id) {
      return database.find(Basket.class, id) != null;
    }

    @Incoming("placed")
    void placed(String id) {
      seen.add(id, id);
    }

    @Incoming("foreign")
    @Transactional
    CompletionStage<Void> forward(Message<String> input) throws Exception {
      orders.sendMessageAndAwait(input);
      if (input.getPayload().equals("rolled back")) {
        transactions.setRollbackOnly();
      }
      return completedFuture(null);
    }

    @Incoming("acks-itself")
    @Blocking
    @Transactional
    CompletionStage<Void> acksItself(Message<String> input) {
      int attempt = input.getMetadata(IncomingMetadata.class).orElseThrow().getAttempt();
      seen.add("attempts at " + input.getPayload(), attempt);
      store(input.getPayload());
      COMMIT_FAULT.set(attempt == 1 ? CONSTRAINT_VIOLATED : null);
      return input.ack();
    }

    @Incoming("marks-rollback")
    @Transactional
    void marksRollback(String id, IncomingMetadata metadata) throws Exception {
      seen.add("attempts at " + id, metadata.getAttempt());
      store(id);
      if (metadata.getAttempt() == 1) {
        transactions.setRollbackOnly();
      }
    }

    @Incoming("processes")
    @Outgoing("placed")
    @Transactional
    String process(String id, IncomingMetadata metadata) throws Exception {
      marksRollback(id, metadata);
      return "output " + metadata.getAttempt();
    }

    @Incoming("lookups")
    @Outgoing("baskets")
    @Transactional
    Basket lookUp(String id) {
      seen.add("looked up", id);
      return database.find(Basket.class, id);
    }
  }

  @ApplicationScoped
  @Identifier("placed")
  static class Interceptor implements OutgoingInterceptor {
    @Override
    public Message<?> beforeMessageSend(Message<?> message) {
      if (message.getPayload().equals("exception")) {
        throw new IllegalStateException("from the interceptor");
      }
      if (message.getPayload().equals("error")) {
        throw new NoClassDefFoundError("from the interceptor");
      }
      return message;
    }

    @Override
    public void onMessageAck(Message<?> message) {}

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {}
  }

  /** H2, with commits that can be made to fail as a database on a network does. */
  public static class FaultyDriver implements Driver {
    private final Driver h2;

    public FaultyDriver() throws ReflectiveOperationException {
      h2 = Class.forName("org.h2.Driver").asSubclass(Driver.class).getConstructor().newInstance();
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
      Connection real = h2.connect(url, properties);
      return (Connection)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) -> {
                if (method.getName().equals("commit") && COMMIT_FAULT.get() != null) {
                  throw failCommit(real);
                }
                try {
                  return method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
              });
    }

    private static SQLException failCommit(Connection real) throws SQLException {
      String state = COMMIT_FAULT.get();
      COMMIT_FAULT.remove();
      if (state.equals(CONNECTION_LOST)) {
        real.commit();
      } else {
        real.rollback();
      }
      return new SQLException("The commit failed", state);
    }

    @Override
    public boolean acceptsURL(String url) throws SQLException {
      return h2.acceptsURL(url);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
      return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
      return 1;
    }

    @Override
    public int getMinorVersion() {
      return 0;
    }

    @Override
    public boolean jdbcCompliant() {
      return false;
    }

    @Override
    public Logger getParentLogger() {
      return Logger.getGlobal();
    }
  }
}
