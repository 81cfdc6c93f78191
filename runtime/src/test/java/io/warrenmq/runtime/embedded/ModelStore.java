package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.fail;

import io.warrenmq.runtime.backend.model.Destination;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What the {@link Model} stores: one list of copies. Each change is reported to the {@link
 * Aftermath}.
 */
final class ModelStore {
  /** In the order of arrival. */
  final List<Copy> copies = new ArrayList<>();

  /** Each destination with whether it is paused, and each binding. */
  final Map<Object, Boolean> definitions = new LinkedHashMap<>();

  Aftermath aftermath = new Aftermath(copies, definitions);

  /** Counts the operations, and the stretches of work that follow from them. */
  int step;

  List<Copy> select(Predicate<Copy> test) {
    List<Copy> found = new ArrayList<>(copies);
    found.removeIf(test.negate());
    return found;
  }

  List<Copy> in(Destination at, Predicate<Copy> test) {
    return select(copy -> copy.at.equals(at) && test.test(copy));
  }

  /** One indivisible change. {@code old} may be null. */
  void replace(Copy old, List<Copy> arrivals) {
    if (old != null && old.inFlight) {
      old.cancelled = true;
    } else {
      copies.remove(old);
    }
    copies.addAll(arrivals);
    aftermath.changed(step, old, arrivals);
  }

  void update(Copy copy) {
    aftermath.changed(step, copy, List.of(copy));
  }

  /** A copy that a handler has is gone from the disk at once, and from memory when that ends. */
  void remove(Copy copy) {
    if (!copy.cancelled) {
      aftermath.changed(step, copy, List.of());
    }
    copy.cancelled = true;
    if (!copy.inFlight) {
      copies.remove(copy);
    }
  }

  void define(Object subject, boolean paused) {
    definitions.put(subject, paused);
    aftermath.defined(step, definitions);
  }

  void ensure(Object subject) {
    if (!definitions.containsKey(subject)) {
      define(subject, false);
    }
  }

  void undefine(Predicate<Object> which) {
    definitions.keySet().removeIf(which);
    aftermath.defined(step, definitions);
  }

  /** Goes on from what a start found. */
  void adopt(StoreInspection found) {
    copies.clear();
    copies.addAll(found.copies());
    definitions.clear();
    definitions.putAll(found.definitions());
    aftermath = new Aftermath(copies, definitions);
  }

  /**
   * Checks a store that is at rest and synced. Where the contract leaves the order of arrivals
   * open, as between two exchanges that fall due together, it takes the store's.
   */
  void agreeWith(StoreInspection found, long latestTime) {
    List<Copy> stored = select(copy -> !copy.cancelled);
    List<Copy> arrivals = stored.stream().filter(copy -> copy.number == 0).toList();
    List<Copy> left = new ArrayList<>(found.copies());
    for (Copy copy : stored) {
      Copy twin =
          left.stream()
              .filter(other -> copy.describes(other) && copy.holdsGroup == other.holdsGroup)
              .filter(other -> other.due <= Math.max(copy.due, latestTime))
              .findFirst()
              .orElseThrow(() -> new AssertionError("The store lacks " + copy + "and has " + left));
      left.remove(twin);
      copy.number = twin.number;
      copy.due = twin.due;
      copy.crashes = twin.crashes;
    }
    if (!left.isEmpty() || !definitions.equals(found.definitions())) {
      throw new AssertionError(
          "The store has too much, or the wrong definitions: " + left + found.definitions());
    }
    for (Copy arrival : arrivals) {
      stored.subList(0, stored.indexOf(arrival)).stream()
          .filter(earlier -> hasOvertaken(arrival, earlier) && isAlone(earlier) && isAlone(arrival))
          .findFirst()
          .ifPresent(earlier -> fail(arrival + "has overtaken " + earlier));
    }
    aftermath = new Aftermath(copies, definitions);
  }

  /** Two copies of one message in one queue may have been taken for each other. */
  private boolean isAlone(Copy copy) {
    return copies.stream()
        .noneMatch(
            other ->
                other != copy && other.message.equals(copy.message) && other.at.equals(copy.at));
  }

  private static boolean hasOvertaken(Copy arrival, Copy earlier) {
    boolean sameRun = arrival.cameFrom != null && arrival.cameFrom.equals(earlier.cameFrom);
    boolean bothWereDueAtOnce =
        earlier.immediate
            && arrival.immediate
            && Math.max(earlier.placingStep, arrival.placingStep) <= arrival.arrivalStep;
    return earlier.at.equals(arrival.at)
        && (sameRun || earlier.arrivalStep < arrival.arrivalStep)
        && (earlier.number > arrival.number || (bothWereDueAtOnce && earlier.due > arrival.due));
  }
}
