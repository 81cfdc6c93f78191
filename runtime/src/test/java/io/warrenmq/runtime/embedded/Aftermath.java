package io.warrenmq.runtime.embedded;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a store may hold after a crash. It knows each state that a copy has been in since the last
 * check, and what that state became. A change up to the last answered step must have happened; a
 * later one may have, but only whole.
 */
final class Aftermath {
  private static final int NEVER = Integer.MAX_VALUE;

  /** One state of a copy, or with a null state the time before a send. */
  static final class Version {
    private final Copy state;
    private int endedAt = NEVER;
    private List<Version> successors = List.of();

    private Version(Copy state) {
      this.state = state;
    }

    @Override
    public String toString() {
      return state + (endedAt == NEVER ? "" : " at step " + endedAt + " became " + successors);
    }
  }

  private record Defined(int step, Map<Object, Boolean> definitions) {}

  /** A message and those that replaced it are one family, named after the first. */
  private final Map<String, String> families = new HashMap<>();

  private final Map<String, List<Version>> roots = new LinkedHashMap<>();
  private final List<Defined> defined = new ArrayList<>();
  private int answered;

  /** Starts from a synced state. */
  Aftermath(List<Copy> copies, Map<Object, Boolean> definitions) {
    copies.stream().filter(copy -> !copy.cancelled).forEach(copy -> rootsOf(copy).add(note(copy)));
    defined(0, definitions);
  }

  private static Version note(Copy copy) {
    copy.version = new Version(copy.clone());
    return copy.version;
  }

  private String familyOf(Copy copy) {
    return families.getOrDefault(copy.message.name(), copy.message.name());
  }

  private List<Version> rootsOf(Copy copy) {
    return roots.computeIfAbsent(familyOf(copy), unused -> new ArrayList<>());
  }

  /** {@code old} is null for a plain send, and may be among its own successors. */
  void changed(int step, Copy old, List<Copy> successors) {
    Version version = old == null ? new Version(null) : old.version;
    if (old != null) {
      successors.forEach(copy -> families.put(copy.message.name(), familyOf(old)));
    } else if (!successors.isEmpty()) {
      rootsOf(successors.get(0)).add(version);
    }
    version.endedAt = step;
    version.successors = successors.stream().map(Aftermath::note).toList();
  }

  void defined(int step, Map<Object, Boolean> definitions) {
    defined.add(new Defined(step, new HashMap<>(definitions)));
  }

  void answered(int step) {
    answered = Math.max(answered, step);
  }

  /** {@code mayBecome} says whether a start may turn an expected copy into a found one. */
  void check(StoreInspection found, BiPredicate<Copy, Copy> mayBecome) {
    Map<String, List<Copy>> byFamily =
        found.copies().stream().collect(Collectors.groupingBy(this::familyOf));
    found.copies().forEach(this::rootsOf);
    roots.forEach(
        (family, versions) -> {
          List<Copy> copies = byFamily.getOrDefault(family, List.of());
          if (!explains(versions, copies, mayBecome)) {
            throw new AssertionError(
                "With step %d answered, the store has%n%s%nwhich cannot have come of%n%s"
                    .formatted(answered, copies, versions));
          }
        });
    checkDefinitions(found.definitions());
  }

  private boolean explains(
      List<Version> versions, List<Copy> found, BiPredicate<Copy, Copy> mayBecome) {
    if (versions.isEmpty()) {
      return found.isEmpty();
    }
    Version first = versions.get(0);
    List<Version> others = versions.subList(1, versions.size());
    if (first.endedAt > answered) {
      if (first.state == null && explains(others, found, mayBecome)) {
        return true;
      }
      for (Copy copy : found) {
        if (first.state != null
            && mayBecome.test(first.state, copy)
            && explains(others, found.stream().filter(c -> c != copy).toList(), mayBecome)) {
          return true;
        }
      }
    }
    return first.endedAt != NEVER
        && explains(
            Stream.concat(first.successors.stream(), others.stream()).toList(), found, mayBecome);
  }

  private void checkDefinitions(Map<Object, Boolean> found) {
    int safe = (int) defined.stream().filter(state -> state.step() <= answered).count() - 1;
    List<Defined> possible = defined.subList(safe, defined.size());
    Set<Object> subjects = new HashSet<>(found.keySet());
    subjects.addAll(possible.get(0).definitions().keySet());
    for (Object subject : subjects) {
      if (possible.stream()
          .noneMatch(
              state -> Objects.equals(state.definitions().get(subject), found.get(subject)))) {
        throw new AssertionError("The store has " + subject + " wrong: " + found);
      }
    }
  }
}
