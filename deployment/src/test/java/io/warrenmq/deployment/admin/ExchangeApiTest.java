package io.warrenmq.deployment.admin;

import static io.warrenmq.MessageState.DELAYED;
import static io.warrenmq.MessageState.READY;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.warrenmq.DuplicateKeyException;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.KeyOutcome;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenExchange;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.deployment.support.Inbox;
import io.warrenmq.deployment.support.Inbox.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExchangeApiTest extends FrozenApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          mp.messaging.incoming.sport.exchange.name=news
          mp.messaging.incoming.sport.routing-keys=sport.#
          mp.messaging.incoming.europe.exchange.name=news
          mp.messaging.incoming.europe.routing-keys=*.eu
          queues.waiting-room.ttl=5m
          queues.waiting-room.dead-letter.exchange=news
          queues.waiting-room.dead-letter.routing-key=sport.late
          queues.stray.ttl=5m
          queues.stray.dead-letter.exchange=news
          """,
          Handlers.class);

  @ApplicationScoped
  static class Handlers {
    @Inject Inbox inbox;

    @Incoming("sport")
    void sport(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }

    @Incoming("europe")
    void europe(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }
  }

  private WarrenExchange news;

  @BeforeEach
  void findTheExchange() {
    news = warren.exchange("news");
  }

  @Test
  void anExchangeHoldsOneCopyAndRoutesItWhenDue() {
    String id = done(news.send("final", inAnHour("final")));

    assertThat(bodies(news.browse(DELAYED))).containsExactly("final");
    assertThat(done(news.stats()).delayed()).isOne();
    assertThat(done(warren.queue("sport").stats()).delayed()).isZero();
    clock.advance(ofHours(1).minusMillis(1));
    assertThat(inbox.seen()).isEmpty();

    clock.advance(ofMillis(1));
    assertThat(inbox.seen())
        .extracting(Seen::metadata)
        .extracting(
            IncomingMetadata::getQueue, IncomingMetadata::getId, IncomingMetadata::getRoutingKey)
        .containsExactlyInAnyOrder(tuple("sport", id, "sport.eu"), tuple("europe", id, "sport.eu"));
  }

  @Test
  void whatAnExchangeHoldsCanBeCancelledRescheduledAndPurged() {
    for (String key : List.of("cancelled", "sooner", "purged")) {
      done(news.send(key, inAnHour(key)));
    }

    assertThatThrownBy(() -> done(news.send("again", inAnHour("sooner"))))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(done(news.cancel("cancelled"))).isEqualTo(KeyOutcome.DONE);
    assertThat(done(news.reschedule("sooner", start.plusSeconds(60)))).isEqualTo(KeyOutcome.DONE);
    clock.advance(ofMinutes(1));
    assertThat(done(news.purge(DELAYED))).isOne();

    clock.advance(ofDays(1));
    assertThat(inbox.payloads()).containsExactly("sooner", "sooner");
  }

  @Test
  void aPausedExchangeHoldsEvenWhatIsDue() {
    done(news.pause());
    done(news.send("goal", with().withRoutingKey("sport.us").build()));
    clock.advance(ofMinutes(1));
    assertThat(inbox.seen()).isEmpty();

    done(news.resume());
    settle();
    assertThat(inbox.payloads()).containsExactly("goal");
  }

  @Test
  void aSendThatNoBindingMatchesFailsAtOnceDelayedOrNot() {
    for (Duration delay : List.of(Duration.ZERO, ofHours(1))) {
      assertThatThrownBy(
              () -> done(news.send("x", with().withRoutingKey("art.us").withDelay(delay).build())))
          .isInstanceOf(UnroutableException.class)
          .hasMessageContainingAll("news", "art.us");
    }
  }

  @Test
  void everythingFailsOnAnUnknownExchange() {
    WarrenExchange none = warren.exchange("sport");

    for (Uni<?> call :
        List.of(
            none.send("x"),
            none.stats(),
            none.cancel("k"),
            none.browse(DELAYED).toUni(),
            none.pause())) {
      assertThatThrownBy(() -> done(call)).isInstanceOf(UnknownExchangeException.class);
    }
  }

  @Test
  void aTtlWithADeadLetterExchangeWorksAsADelay() {
    done(warren.queue("waiting-room").send("late"));

    clock.advance(ofMinutes(5).minusMillis(1));
    assertThat(inbox.seen()).isEmpty();
    clock.advance(ofMillis(1));
    assertThat(inbox.seen())
        .extracting(Seen::payload, seen -> seen.metadata().getQueue())
        .containsExactly(tuple("late", "sport"));
  }

  @Test
  void aDeadLetterThatTheExchangeCannotRouteFallsBackToTheDeadQueue() {
    done(warren.queue("stray").send("lost"));

    clock.advance(ofMinutes(5));

    assertThat(bodies(warren.queue("stray.dead").browse(READY))).containsExactly("lost");
  }

  private static OutgoingMetadata inAnHour(String key) {
    return with().withRoutingKey("sport.eu").withDelay(ofHours(1)).withKey(key).build();
  }
}
