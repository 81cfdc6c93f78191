package io.warrenmq.deployment.admin;

import static io.warrenmq.MessageState.READY;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenQueue;
import io.warrenmq.deployment.support.FrozenApp;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An application that has no channel, and uses only the API. */
class ReplyThreadsTest extends FrozenApp {
  private static final int WORKERS = 2;

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("").overrideConfigKey("quarkus.thread-pool.max-threads", "" + WORKERS);

  @Inject Vertx vertx;
  @Inject ExecutorService workers;

  @Test
  void nothingHappensUntilSubscriptionAndEachSubscriptionSendsAgain() {
    WarrenQueue queue = warren.queue("lazy");
    Uni<String> send = queue.send("x");
    assertThat(done(warren.queues())).extracting(QueueStats::name).doesNotContain("lazy");

    assertThat(done(send)).isNotEqualTo(done(send));
    assertThat(done(queue.stats()).ready()).isEqualTo(2);
  }

  @Test
  void aResultComesBackOnTheCallersContext() {
    Context caller = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
    WarrenQueue queue = warren.queue("contexts");
    CompletableFuture<List<Context>> seen = new CompletableFuture<>();

    caller.runOnContext(
        ignored ->
            Multi.createBy()
                .concatenating()
                .<Object>streams(
                    queue.send("x").toMulti().map(id -> id), queue.browse(READY).map(view -> view))
                .map(item -> Vertx.currentContext())
                .collect()
                .asList()
                .subscribe()
                .with(seen::complete, seen::completeExceptionally));

    assertThat(seen).succeedsWithin(PATIENCE).isEqualTo(List.of(caller, caller));
  }

  @Test
  void codeThatFollowsAResultMayBlockOnTheBroker() {
    WarrenQueue queue = warren.queue("nested");

    assertThat(done(queue.send("x").map(id -> done(queue.stats()))).ready()).isOne();
  }

  @Test
  void noResultWaitsBehindCodeThatFollowsAnother() {
    int count = 50;
    CountDownLatch arrived = new CountDownLatch(count);
    CompletableFuture<Void> allArrived = new CompletableFuture<>();
    Runnable meetTheOthers =
        () -> {
          arrived.countDown();
          if (arrived.getCount() == 0) {
            allArrived.complete(null);
          }
          allArrived.join();
        };

    for (int i = 0; i < count; i++) {
      warren.queue("meeting").send("x").subscribe().with(id -> meetTheOthers.run());
    }

    assertThat(allArrived).succeedsWithin(PATIENCE);
  }

  @Test
  void everyWorkerOfTheApplicationMayWaitForAResultAtOnce() {
    List<Future<String>> sends =
        IntStream.range(0, 10 * WORKERS)
            .mapToObj(i -> workers.submit(() -> done(warren.queue("busy").send("x"))))
            .toList();

    assertThat(sends).allSatisfy(send -> assertThat(send).succeedsWithin(PATIENCE));
  }
}
