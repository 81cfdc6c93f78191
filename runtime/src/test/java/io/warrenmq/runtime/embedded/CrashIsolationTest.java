package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A message that kills the process each time is dead-lettered, and its neighbours are not. */
class CrashIsolationTest {
  private static final BrokerSettings SETTINGS = Setup.settings(queue -> Setup.attempts(3));
  private static final List<String> QUEUES = List.of("orders", "mails");
  private static final Duration STEP = Duration.ofMillis(100);

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped = SteppedBroker.open(disk, SETTINGS, time);

  private record Running(Delivery delivery, long endsAt) {}

  private void kill() {
    disk.restartProcess();
    stepped = SteppedBroker.open(disk, SETTINGS, time);
  }

  /** Runs handlers side by side until the poison has run for its time, or all is done. */
  private boolean survives(
      Duration timeToKill, Duration timeOfOthers, Map<String, Integer> attemptsOfAcked) {
    Deque<Delivery> deliveries = new ArrayDeque<>();
    QUEUES.forEach(
        queue -> stepped.broker.subscribe(queue, 8, deliveries::add).request(Long.MAX_VALUE));
    List<Running> running = new ArrayList<>();
    for (int idle = 0; idle < 50; idle = running.isEmpty() ? idle + 1 : 0) {
      stepped.advance(STEP);
      for (Delivery delivery; (delivery = deliveries.poll()) != null; ) {
        if (delivery.claim(() -> {})) {
          boolean poison = Client.text(delivery).equals("poison");
          running.add(
              new Running(delivery, time.steady + Micros.of(poison ? timeToKill : timeOfOthers)));
        }
      }
      List<Running> ended =
          running.stream().filter(handler -> handler.endsAt() <= time.steady).toList();
      if (ended.stream().anyMatch(handler -> Client.text(handler.delivery()).equals("poison"))) {
        return false;
      }
      running.removeAll(ended);
      for (Running handler : ended) {
        attemptsOfAcked.put(Client.text(handler.delivery()), handler.delivery().attempt());
        handler.delivery().settle(Outcome.ACK);
      }
    }
    return true;
  }

  @ParameterizedTest
  @CsvSource({"PT0S, PT0.1S", "PT0S, PT3S", "PT20S, PT0.1S", "PT20S, PT30S", "PT3M, PT1S"})
  void thePoisonIsDeadLetteredAndItsNeighboursSpendNoAttempt(
      Duration timeToKill, Duration timeOfOthers) {
    for (int i = 0; i < 20; i++) {
      stepped.send(QUEUES.get(i % 2), "neighbour " + i);
      if (i == 6) {
        stepped.send("orders", "poison");
      }
    }
    Map<String, Integer> attemptsOfAcked = new HashMap<>();
    for (int crashes = 0; !survives(timeToKill, timeOfOthers, attemptsOfAcked); crashes++) {
      assertThat(crashes).as("crashes").isLessThan(12);
      kill();
    }
    assertThat(attemptsOfAcked)
        .hasSize(20)
        .allSatisfy((body, attempt) -> assertThat(attempt).isOne());
    assertThat(stepped.browse(Destination.queue("orders"), MessageState.DEAD))
        .singleElement()
        .satisfies(
            dead -> {
              assertThat(Client.text(dead)).isEqualTo("poison");
              assertThat(dead.reason()).contains("crashed");
              assertThat(dead.attempts()).isEqualTo(3);
            });
  }

  @Test
  void aSuspectRunsAloneAndHoldsUpTheOtherQueuesOnlyBriefly() {
    stepped.send("orders", "suspect");
    stepped.consume("orders", 1);
    kill();
    stepped.send("mails", "bystander");

    assertThat(stepped.consume("orders", 8))
        .singleElement()
        .matches(suspect -> suspect.claim(() -> {}));
    Deque<Delivery> mails = stepped.consume("mails", 8);
    assertThat(mails).isEmpty();
    stepped.advance(Duration.ofSeconds(2));
    assertThat(stepped.drain(mails)).containsExactly("bystander");
  }

  @Test
  void deletingTheQueueOfALongIsolationLetsTheOthersGoOn() {
    stepped.send("orders", "suspect");
    for (int crashes = 0; crashes < 5; crashes++) {
      stepped.consume("orders", 1);
      stepped.idle(Duration.ofMinutes(10));
      kill();
    }
    Deque<Delivery> tried = new ArrayDeque<>();
    Subscription subscription = stepped.broker.subscribe("orders", 1, tried::add);
    subscription.request(1);
    stepped.rest();
    assertThat(tried.getFirst().claim(() -> {})).isTrue();
    stepped.idle(Duration.ofMinutes(10));

    subscription.close();
    stepped.await(stepped.admin.delete("orders"));
    stepped.send("mails", "bystander");
    assertThat(stepped.drain(stepped.consume("mails", 1))).containsExactly("bystander");
  }

  @Test
  void gracefulStopsMakeNoSuspectAndSpendNoAttempt() {
    stepped.send("orders", "slow");
    for (int stops = 0; stops < 10; stops++) {
      Delivery delivery = stepped.consume("orders", 1).getFirst();
      assertThat(delivery.attempt()).isOne();
      assertThat(delivery.claim(() -> {})).isTrue();
      stepped.broker.close();
      kill();
    }
  }

  @Test
  void aMessageThatNoHandlerEverGotSpendsNoAttemptHoweverOftenTheProcessDies() {
    stepped.send("orders", "never asked for");
    for (int crashes = 0; crashes < 8; crashes++) {
      stepped.broker.subscribe("orders", 1, delivery -> {});
      stepped.advance(Duration.ofSeconds(1));
      kill();
    }
    stepped.advance(Duration.ofSeconds(1));
    assertThat(stepped.consume("orders", 1))
        .singleElement()
        .extracting(Delivery::attempt)
        .isEqualTo(1);
  }

  @Test
  void suspectsWhoseConsumersAreBusyDoNotStarveAnotherQueue() {
    QUEUES.forEach(queue -> IntStream.range(0, 3).forEach(i -> stepped.send(queue, "suspect")));
    for (int crashes = 0; crashes < 6; crashes++) {
      QUEUES.forEach(queue -> stepped.broker.subscribe(queue, 1, delivery -> {}));
      IntStream.range(0, 4).forEach(i -> stepped.advance(Duration.ofMinutes(10)));
      kill();
    }
    QUEUES.forEach(queue -> stepped.broker.subscribe(queue, 1, delivery -> {}));
    stepped.send("third", "bystander");
    Deque<Delivery> third = stepped.consume("third", 1);
    List<String> handled = new ArrayList<>();
    for (int minutes = 0; minutes < 30; minutes++) {
      stepped.advance(Duration.ofMinutes(1));
      handled.addAll(stepped.drain(third));
    }
    assertThat(handled).containsExactly("bystander");
  }
}
