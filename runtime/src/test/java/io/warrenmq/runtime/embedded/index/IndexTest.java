package io.warrenmq.runtime.embedded.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.model.MessageId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each structure beside a collection of the JDK, while it grows and shrinks in waves. */
class IndexTest {
  private final RandomGenerator random = new SplittableRandom(1);
  private final Slots slots = new Slots();
  private final List<Integer> used = new ArrayList<>();

  private void waves(int height, IntConsumer add, IntConsumer remove, Runnable compare) {
    for (int target : new int[] {height, 0, height / 3, height / 50, height, 0}) {
      while (used.size() != target) {
        if (used.isEmpty() || (random.nextInt(4) > 0) == (used.size() < target)) {
          used.add(slots.take());
          add.accept(used.get(used.size() - 1));
        } else {
          Collections.swap(used, random.nextInt(used.size()), used.size() - 1);
          int slot = used.remove(used.size() - 1);
          remove.accept(slot);
          slots.free(slot);
        }
        compare.run();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50, 1_000_000})
  void sortedSlotsAgreeWithATreeSet(int distinctKeys) {
    Slots.Longs keys = slots.new Longs();
    Slots.Longs numbers = slots.new Longs();
    SortedSlots sorted = new SortedSlots(new Ranking(keys::get, numbers));
    TreeSet<Integer> expected =
        new TreeSet<>(Comparator.<Integer>comparingLong(keys::get).thenComparingLong(numbers::get));
    AtomicLong lastNumber = new AtomicLong();
    waves(
        3000,
        slot -> {
          keys.set(slot, random.nextInt(distinctKeys));
          numbers.set(slot, lastNumber.incrementAndGet());
          sorted.add(slot);
          expected.add(slot);
        },
        slot -> {
          sorted.remove(slot);
          expected.remove(slot);
        },
        () -> {
          assertThat(sorted.size()).isEqualTo(expected.size());
          assertThat(sorted.first()).isEqualTo(expected.isEmpty() ? Slots.NONE : expected.first());
          if (!used.isEmpty() && random.nextInt(100) == 0) {
            int from = used.get(random.nextInt(used.size()));
            List<Integer> walked = new ArrayList<>();
            for (SortedSlots.Walk walk = sorted.after(keys.get(from), numbers.get(from));
                walk.slot() != Slots.NONE;
                walk.advance()) {
              walked.add(walk.slot());
            }
            assertThat(walked).isEqualTo(List.copyOf(expected.tailSet(from, false)));
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"300, 8", "70000, 1000000"})
  void aSlotTableAgreesWithAHashMap(int height, int distinctHashes) {
    SlotTable table = new SlotTable();
    Map<Integer, Integer> hashes = new HashMap<>();
    waves(
        height,
        slot -> {
          // Around zero, so that runs of cells wrap round the table's end.
          hashes.put(slot, random.nextInt(distinctHashes) - distinctHashes / 2);
          table.add(hashes.get(slot), slot);
        },
        slot -> {
          int hash = hashes.remove(slot);
          table.remove(hash, slot);
          assertThat(table.find(hash, found -> found == slot)).isEqualTo(Slots.NONE);
        },
        () -> {
          if (!used.isEmpty()) {
            int slot = used.get(random.nextInt(used.size()));
            assertThat(table.find(hashes.get(slot), found -> found == slot)).isEqualTo(slot);
          }
        });
  }

  @Test
  void aKeyIndexAgreesWithAMapOfLists() {
    record Scoped(long queue, String key) {}
    Supplier<Scoped> anyKey = () -> new Scoped(random.nextInt(3), "clé-" + random.nextInt(200));
    KeyIndex index = new KeyIndex(slots, 7);
    Map<Integer, Scoped> keys = new HashMap<>();
    Map<Scoped, Deque<Integer>> expected = new HashMap<>();
    Function<Scoped, Deque<Integer>> uncommitted =
        key -> expected.computeIfAbsent(key, unused -> new ArrayDeque<>());
    waves(
        2000,
        slot -> {
          Scoped key = anyKey.get();
          index.add(
              slot, random.nextBoolean() ? key.queue() : 9, key.key(), new MessageId(-slot, slot));
          index.move(slot, key.queue());
          keys.put(slot, key);
          uncommitted.apply(key).addFirst(slot);
        },
        slot -> {
          assertThat(index.messageId(slot)).isEqualTo(new MessageId(-slot, slot));
          index.remove(slot);
          uncommitted.apply(keys.remove(slot)).remove(slot);
        },
        () -> {
          Scoped key = anyKey.get();
          assertThat(
                  IntStream.iterate(
                          index.newest(key.queue(), key.key()),
                          slot -> slot != Slots.NONE,
                          index::older)
                      .boxed()
                      .toList())
              .isEqualTo(List.copyOf(uncommitted.apply(key)));
        });
    assertThat(index.bytes()).isZero();
  }

  @Test
  void slotsComeLowestFirstAndKeepTheirValuesWhileChunksComeAndGo() {
    Slots.Longs values = slots.new Longs();
    BitSet expected = new BitSet();
    waves(
        80_000,
        slot -> {
          assertThat(slot).isEqualTo(expected.nextClearBit(0));
          expected.set(slot);
          values.set(slot, ~slot);
        },
        slot -> {
          assertThat(values.get(slot)).isEqualTo(~slot);
          expected.clear(slot);
        },
        () -> {
          if (random.nextInt(50) == 0) {
            int from = random.nextInt(80_000);
            assertThat(slots.nextUsed(from)).isEqualTo(expected.nextSetBit(from));
          }
        });
    assertThat(slots.bytes()).isZero();
  }
}
