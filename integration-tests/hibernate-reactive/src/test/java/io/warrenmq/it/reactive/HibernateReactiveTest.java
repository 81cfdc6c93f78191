package io.warrenmq.it.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.quarkus.hibernate.orm.PersistenceUnit;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import io.warrenmq.it.reactive.shop.Purchase;
import io.warrenmq.runtime.transaction.OpenTransactions;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@QuarkusTest
@QuarkusTestResource(PostgresServer.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HibernateReactiveTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** The ways to begin a transaction. */
  enum Api {
    FACTORY,
    OPENED_SESSION,
    STATELESS,
    PANACHE,
    ANNOTATION,
    NAMED_UNIT
  }

  @Inject Mutiny.SessionFactory sessions;

  @Inject
  @PersistenceUnit("audit")
  Mutiny.SessionFactory audit;

  @Inject Orders orders;
  @Inject Warren warren;
  @Inject Vertx vertx;
  @Inject OpenTransactions open;

  private final String id = UUID.randomUUID().toString();

  @BeforeEach
  void forgetEarlierMessages() {
    delivered();
    orders.received.clear();
  }

  @ParameterizedTest
  @EnumSource
  void aSendIsDeliveredOnlyAfterTheCommit(Api api) {
    Pause pause = new Pause();
    var transaction = start(() -> in(api, () -> send("a").chain(pause::enter)));
    pause.awaitEntered();
    assertThat(delivered()).isEmpty();

    pause.leave();
    transaction.join();
    assertThat(delivered()).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource
  void aFailureRemovesTheSendsOfEmittersAndOfTheApi(Api api) {
    Supplier<Uni<Void>> work =
        () -> send("a").call(() -> warren.queue("orders").send("b")).chain(this::fail);
    assertThatThrownBy(() -> run(() -> in(api, work))).hasRootCauseMessage("no stock");
    assertThat(delivered()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aCancellationRemovesTheSend(Api api) {
    WarrenQueue queue = warren.queue(id);
    OutgoingMetadata keyed = OutgoingMetadata.builder().withKey("k").build();
    Pause pause = new Pause();
    Context context = newContext();
    var transaction = new CompletableFuture<CompletableFuture<Void>>();
    context.runOnContext(
        ignored ->
            transaction.complete(
                in(api, () -> queue.send("a", keyed).chain(pause::enter))
                    .subscribeAsCompletionStage()));
    pause.awaitEntered();
    context.runOnContext(ignored -> transaction.join().cancel(false));

    // The key is free only once the first send is gone.
    await().ignoreExceptions().until(() -> get(queue.send("b", keyed)) != null);
    assertThat(get(queue.stats()).ready()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void theCommitWaitsForASendThatNobodyAwaitsAndFailsWithIt(Api api) {
    WarrenQueue full = warren.queue("full");
    get(full.send("first").onFailure(QueueFullException.class).recoverWithNull());
    Supplier<Uni<Void>> work =
        () -> send("a").invoke(() -> full.send("b").subscribe().with(sent -> {}, refused -> {}));
    assertThatThrownBy(() -> run(() -> in(api, work)))
        .hasRootCauseInstanceOf(QueueFullException.class);
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aFailedSendRollsTheRowBackEvenIfItIsCaught() {
    Uni<String> unwritable = warren.queue("orders").send(new Object());
    assertThatThrownBy(() -> withPurchase(session -> unwritable.onFailure().recoverWithNull()))
        .hasMessageContaining("a send in it failed");
    assertThat(isStored()).isFalse();
  }

  @Test
  void sendsThatNobodyAwaitsCommitWithTheRow() {
    withPurchase(
        session -> {
          for (int i = 0; i < 100; i++) {
            orders.emitter.sendAndForget("a" + i);
          }
          return Uni.createFrom().voidItem();
        });
    assertThat(isStored()).isTrue();
    assertThat(delivered()).hasSize(100);
  }

  @Test
  void markForRollbackRemovesTheSend() {
    withPurchase(session -> send("a").invoke(session.currentTransaction()::markForRollback));
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aFailedFlushRemovesTheSend() {
    withPurchase(session -> Uni.createFrom().voidItem());
    assertThatThrownBy(() -> withPurchase(session -> send("a"))).hasMessageContaining("23505");
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aConstraintAtTheCommitRemovesTheSend() {
    String table = "create temp table t (n int unique deferrable initially deferred)";
    assertThatThrownBy(
            () ->
                withPurchase(
                    session ->
                        sql(session, table)
                            .chain(() -> sql(session, "insert into t values (1), (1)"))
                            .chain(() -> send("a"))))
        .hasMessageContaining("23505");
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aCaughtStatementFailureThatDoomsTheTransactionRemovesTheSend() {
    assertThatThrownBy(
            () ->
                run(
                    () ->
                        sessions.withTransaction(
                            session ->
                                sql(session, "delete from missing")
                                    .onFailure()
                                    .recoverWithNull()
                                    .chain(() -> send("a")))))
        .hasMessageContaining("Rollback");
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aCommitWhoseConnectionIsLostDeliversTheSend() {
    String disconnectAtCommit =
        """
        do $$ begin
          create function pg_temp.disconnect() returns trigger language plpgsql
            as 'begin perform pg_terminate_backend(pg_backend_pid()); return null; end';
          create temp table lost (n int);
          create constraint trigger disconnect after insert on lost initially deferred
            for each row execute function pg_temp.disconnect();
          insert into lost values (1);
        end $$
        """;
    assertThatThrownBy(
            () -> withPurchase(session -> sql(session, disconnectAtCommit).chain(() -> send("a"))))
        .hasMessageMatching("(?is).*(57P01|closed|reset).*");
    assertThat(delivered()).containsExactly("a");
  }

  @Test
  void aCancelAndARescheduleTakeEffectOnlyOnCommit() {
    WarrenQueue queue = warren.queue(id);
    for (String key : List.of("cancelled", "moved")) {
      get(
          queue.send(
              key, OutgoingMetadata.ofDelay(Duration.ofDays(1)).toBuilder().withKey(key).build()));
    }
    Supplier<Uni<KeyOutcome>> change =
        () -> queue.cancel("cancelled").chain(() -> queue.reschedule("moved", Instant.EPOCH));

    assertThatThrownBy(() -> withPurchase(session -> change.get().chain(this::fail)))
        .hasRootCauseMessage("no stock");
    assertThat(get(queue.browse(MessageState.DELAYED).collect().asList())).hasSize(2);

    withPurchase(session -> change.get());
    await().untilAsserted(() -> assertThat(get(queue.stats()).ready()).isEqualTo(1));
    assertThat(get(queue.stats()).delayed()).isZero();
  }

  @Test
  void aSendBetweenTwoTransactionsOfOneSessionIsInNeither() {
    run(
        () ->
            sessions.withSession(
                session ->
                    session
                        .withTransaction(first -> send("a").invoke(first::markForRollback))
                        .chain(() -> send("b"))
                        .chain(() -> session.withTransaction(second -> send("c")))
                        .chain(() -> send("d"))));
    assertThat(delivered()).containsExactly("b", "c", "d");
  }

  @Test
  void aSendFollowsTheInnermostTransaction() {
    withPurchase(
        session ->
            send("before")
                .chain(() -> in(Api.NAMED_UNIT, () -> send("inner")))
                .chain(() -> send("after"))
                .invoke(session.currentTransaction()::markForRollback));
    assertThat(delivered()).containsExactly("inner");
  }

  @Test
  void aUniKeepsItsTransactionOnAThreadWithoutAContext() {
    withPurchase(
        session -> {
          Context context = Vertx.currentContext();
          Executor back = task -> context.runOnContext(ignored -> task.run());
          return send("a")
              .runSubscriptionOn(task -> new Thread(task).start())
              .emitOn(back)
              .invoke(session.currentTransaction()::markForRollback);
        });
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aRetriedHandlerSendsOnlyInTheAttemptThatCommits() {
    get(warren.queue("carts").send("a"));
    await().atMost(PATIENCE).until(() -> orders.received.contains("a in attempt 2"));
    assertThat(delivered()).containsExactly("a in attempt 2");
  }

  @Test
  void aUniFromARolledBackTransactionSendsNothing() {
    List<Uni<Void>> made = new ArrayList<>();
    withPurchase(
        session -> {
          made.add(send("a"));
          session.currentTransaction().markForRollback();
          return Uni.createFrom().voidItem();
        });
    assertThatThrownBy(() -> get(made.get(0))).hasMessageContaining("is rolled back");
    assertThat(delivered()).isEmpty();
  }

  @Test
  void sendsFollowJtaInTheSameApplication() {
    QuarkusTransaction.begin();
    orders.emitter.sendAndAwait("a");
    QuarkusTransaction.rollback();
    QuarkusTransaction.requiringNew().run(() -> orders.emitter.sendAndAwait("b"));
    assertThat(delivered()).containsExactly("b");
  }

  /** Last, since no transaction can send after this step of a stop. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aStopRollsAnOpenTransactionBack() {
    Pause pause = new Pause();
    var transaction = start(() -> purchase(session -> send("a").chain(pause::enter)));
    pause.awaitEntered();
    open.close(PATIENCE);
    pause.leave();

    assertThatThrownBy(transaction::join).hasMessageContaining("stopped before the commit");
    assertThat(isStored()).isFalse();
    assertThat(delivered()).isEmpty();
  }

  private Uni<Void> in(Api api, Supplier<Uni<Void>> work) {
    return switch (api) {
      case FACTORY -> sessions.withTransaction(session -> work.get());
      case OPENED_SESSION ->
          sessions
              .openSession()
              .chain(
                  session -> session.withTransaction(t -> work.get()).eventually(session::close));
      case STATELESS -> sessions.withStatelessTransaction(session -> work.get());
      case PANACHE -> Panache.withTransaction(work);
      case ANNOTATION -> orders.withTransaction(work);
      case NAMED_UNIT -> audit.withTransaction(session -> work.get());
    };
  }

  private void withPurchase(Function<Mutiny.Session, Uni<?>> work) {
    run(() -> purchase(work));
  }

  private Uni<Void> purchase(Function<Mutiny.Session, Uni<?>> work) {
    return sessions.withTransaction(
        session -> session.persist(Purchase.of(id)).call(() -> work.apply(session)));
  }

  private boolean isStored() {
    return start(() -> sessions.withSession(session -> session.find(Purchase.class, id))).join()
        != null;
  }

  private static Uni<Integer> sql(Mutiny.Session session, String statement) {
    return session.createNativeQuery(statement).executeUpdate();
  }

  private Uni<Void> send(String order) {
    return orders.emitter.send(order);
  }

  private Uni<Void> fail() {
    return Uni.createFrom().failure(new IllegalStateException("no stock"));
  }

  /** What the handler has received ahead of a marker that is sent now. */
  private List<String> delivered() {
    String marker = "marker " + UUID.randomUUID();
    orders.emitter.sendAndAwait(marker);
    await().atMost(PATIENCE).until(() -> orders.received.contains(marker));
    return orders.received.stream().filter(order -> !order.startsWith("marker")).toList();
  }

  private void run(Supplier<Uni<Void>> work) {
    start(work).join();
  }

  /** Runs the work on an event loop, as a request does. */
  private <T> CompletableFuture<T> start(Supplier<Uni<T>> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    newContext()
        .runOnContext(
            ignored ->
                Uni.createFrom()
                    .deferred(work::get)
                    .subscribe()
                    .with(result::complete, result::completeExceptionally));
    return result.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private Context newContext() {
    Context context = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
    VertxContextSafetyToggle.setContextSafe(context, true);
    return context;
  }

  private static <T> T get(Uni<T> uni) {
    return uni.await().atMost(PATIENCE);
  }

  /** Holds a transaction open until the test lets it go on. */
  private static final class Pause {
    private final CompletableFuture<Context> entered = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();

    Uni<Void> enter() {
      entered.complete(Vertx.currentContext());
      return Uni.createFrom().completionStage(left);
    }

    void awaitEntered() {
      assertThat(entered).succeedsWithin(PATIENCE);
    }

    void leave() {
      entered.join().runOnContext(ignored -> left.complete(null));
    }
  }
}
