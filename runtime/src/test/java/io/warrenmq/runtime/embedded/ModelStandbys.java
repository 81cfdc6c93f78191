package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Destination;
import java.util.ArrayList;
import java.util.List;

/** The standbys of the {@link Model}: sends whose key an open transaction has also sent. */
final class ModelStandbys {
  /** Owns a standby that has no transaction, or whose transaction has committed. */
  static final Model.Work COMMITTED = new Model.Work();

  static final class Standby {
    Destination scope;
    String key;
    Copy.Message message;
    List<Copy> copies;
    Model.Work work;
  }

  private final ModelStore store;
  final List<Standby> all = new ArrayList<>();

  ModelStandbys(ModelStore store) {
    this.store = store;
  }

  private List<Standby> of(Destination scope, String key) {
    return all.stream().filter(it -> it.scope.equals(scope) && it.key.equals(key)).toList();
  }

  /** Null if there is none. */
  Standby committed(Destination scope, String key) {
    return of(scope, key).stream().filter(it -> it.work == COMMITTED).findFirst().orElse(null);
  }

  Standby add(
      Destination scope, String key, Copy.Message message, List<Copy> copies, Model.Work work) {
    Standby standby = new Standby();
    standby.scope = scope;
    standby.key = key;
    standby.message = message;
    standby.copies = copies;
    all.add(standby);
    if (work == null) {
      commit(standby);
    } else {
      assign(standby, work);
    }
    return standby;
  }

  private static void assign(Standby standby, Model.Work work) {
    standby.work = work;
    for (Copy copy : standby.copies) {
      copy.uncommittedIn = work;
      copy.standby = work != null;
    }
  }

  void commit(Standby standby) {
    if (committed(standby.scope, standby.key) == null) {
      assign(standby, COMMITTED);
    } else {
      drop(standby);
    }
  }

  void drop(Standby standby) {
    all.remove(standby);
    standby.copies.forEach(store::remove);
  }

  void dropAll(Destination scope, String key) {
    of(scope, key).forEach(this::drop);
  }

  /** The messages of open transactions that have the key. */
  List<Copy> uncommitted(Destination at, String key) {
    return store.in(at, copy -> copy.hasKey(key) && copy.uncommittedIn != null && !copy.standby);
  }

  void review(Destination scope, String key) {
    Standby first = committed(scope, key);
    if (!store.in(scope, copy -> copy.hasKey(key) && copy.isWaiting()).isEmpty()) {
      dropAll(scope, key);
    } else if (first != null && uncommitted(scope, key).isEmpty()) {
      all.remove(first);
      assign(first, null);
      dropAll(scope, key);
    }
  }
}
