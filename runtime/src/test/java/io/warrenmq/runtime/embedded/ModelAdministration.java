package io.warrenmq.runtime.embedded;

import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.support.Micros;
import java.util.List;
import java.util.function.Predicate;

/** The administration API of the {@link Model}. */
final class ModelAdministration {
  private final Model model;
  private final ModelStore store;
  private final ManualTime time;

  ModelAdministration(Model model) {
    this.model = model;
    store = model.store;
    time = model.time;
  }

  List<Copy> browse(Destination at, MessageState state) {
    model.require(at);
    List<Copy> copies =
        switch (state) {
          case READY -> store.in(at, copy -> copy.isWaiting() && copy.isDue(time.wall));
          case DELAYED -> store.in(at, copy -> copy.isWaiting() && !copy.isDue(time.wall));
          case IN_FLIGHT -> store.in(at, copy -> copy.inFlight && !copy.cancelled);
          case DEAD ->
              store.in(model.deadQueue(at), copy -> copy.isWaiting() && at.equals(copy.origin));
        };
    boolean byTurn = state == MessageState.IN_FLIGHT;
    copies.sort(
        (a, b) -> {
          boolean aDue = byTurn || a.isDue(time.wall);
          boolean bDue = byTurn || b.isDue(time.wall);
          return aDue != bDue
              ? Boolean.compare(bDue, aDue)
              : (aDue ? Model.BY_TURN : Model.BY_DUE).compare(a, b);
        });
    return copies;
  }

  QueueStats stats(Destination at) {
    List<Copy> ready = browse(at, MessageState.READY);
    long oldest = ready.stream().mapToLong(copy -> copy.due).reduce(time.wall, Math::min);
    return new QueueStats(
        at.name(),
        ready.size(),
        browse(at, MessageState.DELAYED).size(),
        store.in(at, copy -> copy.inFlight).size(),
        store.in(model.deadQueue(at), copy -> at.equals(copy.origin)).size(),
        model.consumed.contains(at) ? 1 : 0,
        Micros.toDuration(time.wall - oldest),
        store.definitions.get(at));
  }

  long purge(Destination at, MessageState state) {
    List<Copy> copies = browse(at, state);
    copies.forEach(store::remove);
    return copies.size();
  }

  long redrive(Destination to, long most, Predicate<Copy> which) {
    List<Copy> dead = browse(to, MessageState.DEAD).stream().filter(which).limit(most).toList();
    for (Copy old : dead) {
      Copy copy = model.arrival(old.message, old.routingKey, to, time.wall);
      copy.cameFrom = old.at;
      store.replace(old, List.of(copy));
    }
    return dead.size();
  }

  long move(Destination from, Destination to) {
    model.require(from);
    store.ensure(to);
    if (from.equals(to)) {
      throw new InvalidValueException(to.name());
    }
    List<Copy> copies = store.in(from, Copy::isWaiting);
    for (Copy copy : copies) {
      copy.at = to;
      copy.origin = null;
      copy.placingStep = store.step;
      store.update(copy);
    }
    return copies.size();
  }

  void delete(Destination at) {
    model.require(at);
    boolean stays = model.declared.contains(at.name()) || model.consumed.contains(at);
    store.in(at, copy -> !stays || copy.uncommittedIn == null).forEach(store::remove);
    if (!stays) {
      store.undefine(
          subject ->
              subject.equals(at) || (subject instanceof Binding b && b.queue().equals(at.name())));
      for (Model.Work work : model.open) {
        work.atCommit.removeIf(change -> change.getKey().equals(at));
        work.keys.removeIf(key -> key.getKey().equals(at));
        work.sentSinceCancel.removeIf(key -> key.contains(at));
        work.cancelledAt.keySet().removeIf(key -> key.contains(at));
      }
      model.standbys.all.removeIf(standby -> standby.scope.equals(at));
    }
  }
}
