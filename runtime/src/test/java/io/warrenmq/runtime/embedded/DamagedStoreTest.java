package io.warrenmq.runtime.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A start on damaged files gives the right data, a reported loss or a refusal, and nothing else.
 */
class DamagedStoreTest {
  private static final JournalSizes SIZES = new JournalSizes(2048, 2048, 512);

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final Map<String, String> sent = new HashMap<>();
  private SteppedBroker writer;
  private Content right;

  /** {@code copies} has each copy's whole state, and {@code bodies} each message. */
  private record Content(
      List<String> copies, Map<Object, Boolean> definitions, Set<String> bodies) {}

  private static SteppedBroker open(Disk disk, BrokerSettings settings) {
    return new SteppedBroker(disk, SIZES, settings, new ManualTime(), new SplittableRandom(1));
  }

  @BeforeEach
  void writeASmallStore() {
    writer = open(disk, Setup.PLAIN);
    Set<Binding> bindings =
        new LinkedHashSet<>(List.of(Binding.of("news", "a", ""), Binding.of("news", "b", "")));
    writer.await(
        writer.broker.declare(
            new Topology(Set.of("a"), Map.of("news", ExchangeType.FANOUT), bindings)));
    for (int i = 0; i < 3; i++) {
      send(
          Destination.queue("a"),
          OutgoingMetadata.builder().withKey("k", OnDuplicate.REPLACE).build());
      send(Destination.exchange("news"), OutgoingMetadata.builder().withGroup("g").build());
      send(Destination.exchange("news"), OutgoingMetadata.ofDelay(Duration.ofDays(1)));
      send(Destination.queue("c"), Envelope.NO_METADATA);
    }
    Deque<Delivery> deliveries = writer.consume("c", 3);
    deliveries.removeFirst().settle(Outcome.ACK);
    deliveries.removeFirst().settle(new Outcome.Retry("not now", Duration.ofHours(1)));
    deliveries.removeFirst().settle(new Outcome.DeadLetter(DeathReason.REJECTED, "never"));
    writer.await(writer.admin.setPaused(Destination.queue("b"), true));
    writer.rest();
    right = contentOf(writer);
    assertThat(segments()).hasSizeGreaterThanOrEqualTo(3);
  }

  private void send(Destination to, OutgoingMetadata metadata) {
    String body = "message " + sent.size() + " ".repeat(40);
    sent.put(writer.await(Client.send(writer.broker, to, body, metadata)).toString(), body);
  }

  private List<String> segments() {
    return disk.list().stream().filter(name -> name.endsWith(".log")).toList();
  }

  private Content contentOf(SteppedBroker stepped) {
    StoreInspection found =
        StoreInspection.of(
            stepped,
            body -> {
              String text = new String(body.envelope().body(), UTF_8);
              assertThat(text).isEqualTo(sent.get(body.id().toString()));
              return new Copy.Message(text, body.envelope());
            });
    return new Content(
        found.copies().stream().map(Copy::toString).toList(),
        found.definitions(),
        found.copies().stream().map(copy -> copy.message.name()).collect(Collectors.toSet()));
  }

  private SimulatedDisk with(String file, UnaryOperator<byte[]> change) {
    SimulatedDisk damaged = disk.copy();
    damaged.put(file, change.apply(disk.content(file)));
    return damaged;
  }

  /** Returns the refusal, or null if the store opened with all that it should hold. */
  private String refusalOf(SimulatedDisk damaged) {
    SimulatedDisk before = damaged.copy();
    try {
      assertThat(contentOf(open(damaged, Setup.PLAIN))).isEqualTo(right);
      return null;
    } catch (WarrenException refusal) {
      assertThat(damaged.list()).isEqualTo(before.list());
      damaged
          .list()
          .forEach(name -> assertThat(damaged.content(name)).isEqualTo(before.content(name)));
      assertThat(refusal).hasMessageContaining("quarkus.warren.salvage");
      return refusal.getMessage();
    }
  }

  /** The loss must be reported once, and the next start must need no salvage. */
  private Content salvage(SimulatedDisk damaged, String file) {
    byte[] evidence = damaged.list().contains(file) ? damaged.content(file) : null;
    SteppedBroker salvager = open(damaged, Setup.SALVAGE);
    Content saved = contentOf(salvager);
    assertThat(salvager.broker.status().damageReports()).isPositive();
    assertThat(log.take()).contains(file);
    if (evidence != null) {
      assertThat(damaged.content(file + ".damaged")).isEqualTo(evidence);
    }
    salvager.broker.close();

    SteppedBroker next = open(damaged, Setup.PLAIN);
    assertThat(contentOf(next).bodies()).isEqualTo(saved.bodies());
    assertThat(next.broker.status().damageReports()).isZero();
    return saved;
  }

  private void flipEachByteOf(String file) {
    int refusals = 0;
    for (int i = 0; i < disk.content(file).length; i++) {
      int offset = i;
      SimulatedDisk damaged =
          with(
              file,
              bytes -> {
                bytes[offset] ^= (byte) (1 << offset % Byte.SIZE);
                return bytes;
              });
      try {
        String refusal = refusalOf(damaged.copy());
        if (refusal == null) {
          assertThat(contentOf(open(damaged, Setup.SALVAGE))).isEqualTo(right);
        } else {
          refusals++;
          assertNames(refusal, file, offset);
          Set<String> saved = salvage(damaged, file).bodies();
          assertThat(right.bodies()).filteredOn(body -> !saved.contains(body)).hasSizeLessThan(2);
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("With byte " + offset + " of " + file + " flipped: " + e, e);
      }
    }
    assertThat(refusals).isPositive();
  }

  private static void assertNames(String refusal, String file, int offset) {
    Matcher place =
        Pattern.compile(file + " is damaged at offset (\\d+) \\((\\d+) bytes\\)").matcher(refusal);
    assertThat(place.find()).as(refusal).isTrue();
    assertThat(offset - Integer.parseInt(place.group(1)))
        .isBetween(0, Integer.parseInt(place.group(2)) - 1);
  }

  @Test
  void eachFlippedByteIsHarmlessOrRefusedByFileAndOffsetAndCostsAtMostOneMessage() {
    writer.broker.close();
    segments().forEach(this::flipEachByteOf);
  }

  @Test
  void theSameHoldsForTheLastSegmentOfAnIdleStoreThatWasKilled() {
    flipEachByteOf(Collections.max(segments()));
  }

  @Test
  void aMissingSegmentIsRefusedByName() throws IOException {
    writer.broker.close();
    for (String file : segments()) {
      SimulatedDisk damaged = disk.copy();
      damaged.delete(file);
      assertThat(refusalOf(damaged)).contains(file + " is missing");
      salvage(damaged, file);
    }
  }

  @Test
  void aSegmentThatIsCutShortIsRefusedUnlessItLostOnlyUnusedSpace() {
    writer.broker.close();
    for (String file : segments()) {
      for (int i = 0; i < SIZES.maxSegment(); i += 31) {
        int length = i;
        SimulatedDisk damaged = with(file, bytes -> Arrays.copyOf(bytes, length));
        String refusal = refusalOf(damaged);
        if (refusal != null) {
          assertThat(refusal).contains(file).contains("offset");
          salvage(damaged, file);
        }
      }
    }
  }

  @Test
  void twoSegmentsThatHaveSwappedNamesAreRefused() {
    writer.broker.close();
    for (String file : segments()) {
      for (String other : segments().subList(segments().indexOf(file) + 1, segments().size())) {
        SimulatedDisk damaged = with(file, bytes -> disk.content(other));
        damaged.put(other, disk.content(file));
        assertThat(refusalOf(damaged)).contains(file);
        salvage(damaged, file);
      }
    }
  }

  @Test
  void aCrashAtAnyPointOfASalvageLeavesTheLossToBeReported() {
    writer.broker.close();
    String file = segments().get(1);
    SimulatedDisk damaged = with(file, bytes -> Arrays.copyOf(bytes, 1400));
    Set<String> saved = salvage(damaged.copy(), file).bodies();
    for (int changes = 0; changes < 30; changes++) {
      SimulatedDisk crashing = damaged.copy();
      crashing.crashAfter(changes);
      try {
        open(crashing, Setup.SALVAGE);
      } catch (UncheckedIOException crash) {
        assertThat(crashing.isDown()).isTrue();
      }
      crashing.losePower();
      assertThat(contentOf(open(crashing, Setup.SALVAGE)).bodies()).isEqualTo(saved);
      assertThat(log.take()).as("after %d changes", changes).contains(file);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewerFormatVersionIsRefusedByName(boolean salvage) {
    String file = segments().get(0);
    SimulatedDisk newer =
        with(file, bytes -> ByteBuffer.wrap(bytes).putInt(8, 2).putInt(512 + 8, 2).array());
    assertThatThrownBy(() -> open(newer, salvage ? Setup.SALVAGE : Setup.PLAIN))
        .isInstanceOf(WarrenException.class)
        .hasMessageContainingAll(file, "format version 2", "version 1");
  }
}
