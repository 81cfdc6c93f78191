package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs the real broker and journal beside the {@link Model}. The system property {@code
 * simulation.crashes} sets the length of the hostile run, {@code simulation.firstSeed} where the
 * runs start, and {@code simulation.seed} replays one history and prints each step.
 */
class SimulationTest {
  private static final int LIVES_A_SEED = 30;
  private static final int CALM_LIVES_A_SEED = 6;
  private static final int SEEDS_A_REPORT = 200;
  private static final Long REPLAYED_SEED = Long.getLong("simulation.seed");

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final Map<Event, Long> events = new EnumMap<>(Event.class);

  @Test
  void theBrokerAgreesWithTheModel() {
    runUntil(
        false,
        () -> events.getOrDefault(Event.BURST, 0L) >= Long.getLong("simulation.bursts", 3_000));
  }

  @Test
  void theGuaranteesHoldOnAHostileDisk() {
    runUntil(true, () -> crashes() >= Long.getLong("simulation.crashes", 2_000));
    if (REPLAYED_SEED == null) {
      assertThat(events).containsOnlyKeys(Event.values());
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameHistory() {
    List<Map<Event, Long>> runs = List.of(new EnumMap<>(Event.class), new EnumMap<>(Event.class));
    runs.forEach(counts -> new Simulation(0, true, counts, line -> {}).run(LIVES_A_SEED));
    assertThat(runs.get(0)).isEqualTo(runs.get(1));
  }

  private long crashes() {
    return events.getOrDefault(Event.POWER_LOSS, 0L) + events.getOrDefault(Event.PROCESS_KILL, 0L);
  }

  private void runUntil(boolean hostile, BooleanSupplier enough) {
    if (REPLAYED_SEED != null) {
      run(REPLAYED_SEED, hostile, line -> System.out.println(line.get()));
      return;
    }
    for (long seed = Long.getLong("simulation.firstSeed", 1); !enough.getAsBoolean(); seed++) {
      run(seed, hostile, line -> {});
      if (seed % SEEDS_A_REPORT == 0) {
        System.out.printf("%d crashes so far, up to seed %d%n", crashes(), seed);
      }
    }
    System.out.printf("Simulated %d crashes: %s%n", crashes(), events);
  }

  private void run(long seed, boolean hostile, Consumer<Supplier<String>> trace) {
    try {
      new Simulation(seed, hostile, events, trace).run(hostile ? LIVES_A_SEED : CALM_LIVES_A_SEED);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Failed after %d crashes. Replay it with -Dsimulation.seed=%d%n%s"
              .formatted(crashes(), seed, e),
          e);
    }
  }
}
