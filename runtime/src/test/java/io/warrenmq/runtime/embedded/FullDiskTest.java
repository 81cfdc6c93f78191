package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.BrokerFullException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever filled the disk, consumers get it all with not a byte more, and then sends resume. */
class FullDiskTest {
  private static final JournalSizes SIZES = new JournalSizes(16 << 10, 64 << 10, 4 << 10);
  private static final Destination EXCHANGE = Destination.exchange("x");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration SECOND = Duration.ofSeconds(1);

  enum Backlog {
    PLAIN,
    HELD_BY_AN_EXCHANGE,
    RETRIED_THREE_TIMES,
    AMONG_TIMERS_THAT_STAY
  }

  private SteppedBroker stepped;

  @ParameterizedTest
  @EnumSource
  void aBacklogThatFillsTheDiskIsDrained(Backlog backlog) {
    for (int bodyBytes : new int[] {10, 300, 2000, 8000, 30_000}) {
      for (int seed = 0; seed < Integer.getInteger("fullDisk.seeds", 3); seed++) {
        RandomGenerator random = new SplittableRandom(seed);
        SimulatedDisk disk = new SimulatedDisk(random);
        disk.leaveFree(random.nextInt(400 << 10, bodyBytes < 1000 ? 500 << 10 : 2 << 20));
        stepped = new SteppedBroker(disk, SIZES, Setup.PLAIN, new ManualTime(), random);
        boolean varied = seed % 2 == 0;
        List<MessageId> sent =
            fill(backlog, () -> "x".repeat(varied ? random.nextInt(bodyBytes) : bodyBytes));
        disk.leaveFree(0);

        List<MessageId> acked = drain(backlog, random.nextBoolean() ? 1 : 64);
        assertThat(acked).as("%d bytes, seed %d", bodyBytes, seed).hasSameSizeAs(sent);
        assertThat(backlog == Backlog.RETRIED_THREE_TIMES ? Set.copyOf(acked) : acked)
            .isEqualTo(backlog == Backlog.RETRIED_THREE_TIMES ? Set.copyOf(sent) : sent);
        stepped.send("q", "room again");
      }
    }
  }

  private List<MessageId> fill(Backlog backlog, Supplier<String> bodies) {
    stepped.await(
        stepped.broker.declare(
            new Topology(
                Set.of("q"), Map.of("x", ExchangeType.FANOUT), Set.of(Binding.of("x", "q", "")))));
    OutgoingMetadata metadata =
        OutgoingMetadata.ofDelay(backlog == Backlog.HELD_BY_AN_EXCHANGE ? HOUR : Duration.ZERO);
    List<MessageId> sent = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (true) {
                sent.add(
                    stepped.await(Client.send(stepped.broker, EXCHANGE, bodies.get(), metadata)));
                if (backlog == Backlog.AMONG_TIMERS_THAT_STAY && sent.size() % 2 == 0) {
                  stepped.send(
                      "timers", bodies.get(), OutgoingMetadata.ofDelay(Duration.ofDays(365)));
                }
              }
            })
        .isInstanceOf(BrokerFullException.class);
    assertThat(sent).isNotEmpty();
    return sent;
  }

  private List<MessageId> drain(Backlog backlog, int prefetch) {
    stepped.advance(HOUR);
    Deque<Delivery> deliveries = stepped.consume("q", prefetch);
    List<MessageId> acked = new ArrayList<>();
    for (int idle = 0; idle < 10; idle++) {
      for (Delivery delivery; (delivery = deliveries.poll()) != null; idle = 0) {
        if (backlog == Backlog.RETRIED_THREE_TIMES && delivery.attempt() <= 3) {
          delivery.settle(new Outcome.Retry("f".repeat(200), SECOND));
        } else if (delivery.settle(Outcome.ACK)) {
          acked.add(delivery.id());
        }
        stepped.rest();
      }
      stepped.advance(SECOND);
    }
    return acked;
  }
}
