package io.warrenmq.faults;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.faults.Fault.Effect;
import io.warrenmq.faults.Fault.Site;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What all the runs on one store have reported, to be checked against what is stored at the end.
 */
final class History {
  private record Stored(Job job, int attempts, String reason) {
    static Stored parse(String text) {
      String[] fields = text.split(",", -1);
      return new Stored(Job.of(fields[0]), Integer.parseInt(fields[1]), fields[2]);
    }

    /** Only an exception of a converter says that the payload is at fault. */
    boolean mayBeUnreadable() {
      return job.fault().site() == Site.CONVERTER && job.fault().effect() == Effect.EXCEPTION;
    }
  }

  private final List<App> runs = new ArrayList<>();

  void add(App run) {
    runs.add(run);
  }

  /** The last run has no backlog and no open transaction. */
  void check(App last) {
    List<Stored> dead = stored(last, MessageState.DEAD);
    Set<String> kept =
        Stream.concat(dead.stream(), stored(last, MessageState.DELAYED).stream())
            .map(stored -> stored.job().id())
            .collect(toSet());
    Set<String> committed = Set.copyOf(last.list("rows"));

    checkNoneIsLost(committed, kept);
    checkNoneIsRolledBack(committed, kept);
    assertThat(dead)
        .as("dead before their last attempt")
        .filteredOn(
            stored -> stored.attempts() < Workload.MAX_ATTEMPTS && !stored.mayBeUnreadable())
        .isEmpty();
    assertThat(events("overlapped")).as("handled beside another of their group").isEmpty();
    assertThat(events("injected"))
        .as("sites that had a fault")
        .containsAll(Stream.of(Site.values()).map(Site::name).toList());
  }

  private void checkNoneIsLost(Set<String> committed, Set<String> kept) {
    Set<String> lost = events("confirmed");
    lost.addAll(committed);
    assertThat(lost).as("confirmed or committed").isNotEmpty();
    lost.removeAll(kept);
    lost.removeAll(events("handled"));
    // The row of a follow-up shows that the transactional handler has done its job.
    committed.stream()
        .filter(id -> !id.equals(Job.origin(id)))
        .map(Job::origin)
        .forEach(lost::remove);
    assertThat(lost).as("confirmed or committed, but neither handled, waiting nor dead").isEmpty();
  }

  private void checkNoneIsRolledBack(Set<String> committed, Set<String> kept) {
    Set<String> rolledBack = events("began");
    rolledBack.removeAll(committed);
    assertThat(rolledBack).as("rolled back").isNotEmpty();
    Set<String> seen = events("delivered");
    seen.addAll(kept);
    rolledBack.retainAll(seen);
    assertThat(rolledBack).as("rolled back, but delivered or stored").isEmpty();
  }

  private Set<String> events(String kind) {
    return runs.stream()
        .flatMap(run -> run.events(kind).stream())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static List<Stored> stored(App app, MessageState state) {
    return app.list("stored " + state).stream().map(Stored::parse).toList();
  }

  String logs() {
    return runs.stream().map(App::log).collect(joining("\n\n"));
  }
}
