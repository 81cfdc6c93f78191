package io.warrenmq.deployment.policy;

import static io.warrenmq.MessageState.READY;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.vertx.core.Vertx;
import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.QueueFullException;
import io.warrenmq.deployment.support.FrozenApp;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LimitsTest extends FrozenApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          max-message-size=64K
          max-unconfirmed-bytes=256K
          max-index-memory=4M
          queues.short.max-length=10
          queues.feeder.ttl=1s
          queues.feeder.dead-letter.queue=short
          """);

  @Inject
  @Channel("short")
  MutinyEmitter<String> toShort;

  @Inject
  @Channel("bulk")
  MutinyEmitter<byte[]> toBulk;

  @Inject Vertx vertx;

  @Test
  void theEleventhSendToAQueueOfTenFailsAndLaterSendsWork() {
    fillShortQueue();

    assertThatThrownBy(() -> done(toShort.send("eleventh")))
        .isInstanceOf(QueueFullException.class)
        .hasMessageContainingAll("'short'", "10");

    done(warren.queue("short").purge(READY));
    done(toShort.send("later"));
    assertThat(bodies(warren.queue("short").browse(READY))).containsExactly("later");
  }

  @Test
  void deadLetteringIgnoresTheMaxLength() {
    fillShortQueue();
    done(warren.queue("feeder").send("expired"));

    clock.advance(ofSeconds(1));

    assertThat(bodies(warren.queue("short").browse(READY))).hasSize(11).endsWith("expired");
  }

  @Test
  void aMessageOverTheSizeLimitFailsThatSendAlone() {
    assertThatThrownBy(() -> done(toBulk.send(new byte[(64 << 10) + 1])))
        .isInstanceOf(MessageTooLargeException.class)
        .hasMessageContaining("max-message-size");

    done(toBulk.send(new byte[63 << 10]));
    assertThat(done(warren.queue("bulk").stats()).ready()).isOne();
  }

  @Test
  void anEventLoopsSendsThatOutrunTheDiskAreRefusedAndEveryOtherIsKept() {
    byte[] body = new byte[60 << 10];
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    CompletableFuture.runAsync(
            () ->
                IntStream.range(0, 1_000)
                    .forEach(i -> sends.add(toBulk.send(body).subscribeAsCompletionStage())),
            burst -> vertx.runOnContext(ignored -> burst.run()))
        .join();

    List<Throwable> refusals = refusals(sends);

    assertThat(refusals).isNotEmpty().hasOnlyElementsOfType(BrokerFullException.class);
    assertThat(refusals.get(0)).hasMessageContaining("max-unconfirmed-bytes");
    done(toBulk.send(body));
    assertThat(done(warren.queue("bulk").stats()).ready())
        .isEqualTo(sends.size() - refusals.size() + 1);
  }

  @Test
  void aFullIndexRefusesSendsUntilMessagesLeave() {
    List<Throwable> refusals = List.of();
    long stored = 0;
    while (refusals.isEmpty() && stored < 500_000) {
      refusals =
          refusals(
              IntStream.range(0, 500)
                  .mapToObj(i -> toBulk.send(new byte[1]).subscribeAsCompletionStage())
                  .toList());
      stored += 500 - refusals.size();
    }

    assertThat(refusals).isNotEmpty().hasOnlyElementsOfType(BrokerFullException.class);
    assertThat(refusals.get(0)).hasMessageContaining("max-index-memory");
    assertThat(done(warren.queue("bulk").purge(READY))).isEqualTo(stored);
    done(toBulk.send(new byte[1]));
  }

  private void fillShortQueue() {
    IntStream.range(0, 10).forEach(i -> done(toShort.send("x")));
  }

  private static List<Throwable> refusals(List<CompletableFuture<Void>> sends) {
    return sends.stream()
        .map(send -> send.handle((sent, failure) -> failure).orTimeout(1, TimeUnit.MINUTES).join())
        .filter(Objects::nonNull)
        .toList();
  }
}
