package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Destination;
import java.util.ArrayList;
import java.util.List;

/** The standbys of the {@link Model}: sends whose key an open transaction has also sent. */
final class ModelReserves {
  /** Owns a standby that has no transaction, or whose transaction has committed. */
  static final Model.Work COMMITTED = new Model.Work();

  static final class Reserve {
    Destination scope;
    String key;
    Copy.Message message;
    List<Copy> copies;
    Model.Work work;
  }

  private final ModelStore store;
  final List<Reserve> all = new ArrayList<>();

  ModelReserves(ModelStore store) {
    this.store = store;
  }

  private List<Reserve> of(Destination scope, String key) {
    return all.stream().filter(it -> it.scope.equals(scope) && it.key.equals(key)).toList();
  }

  /** Null if there is none. */
  Reserve committed(Destination scope, String key) {
    return of(scope, key).stream().filter(it -> it.work == COMMITTED).findFirst().orElse(null);
  }

  Reserve add(
      Destination scope, String key, Copy.Message message, List<Copy> copies, Model.Work work) {
    Reserve reserve = new Reserve();
    reserve.scope = scope;
    reserve.key = key;
    reserve.message = message;
    reserve.copies = copies;
    all.add(reserve);
    if (work == null) {
      commit(reserve);
    } else {
      assign(reserve, work);
    }
    return reserve;
  }

  private static void assign(Reserve reserve, Model.Work work) {
    reserve.work = work;
    for (Copy copy : reserve.copies) {
      copy.uncommittedIn = work;
      copy.inReserve = work != null;
    }
  }

  void commit(Reserve reserve) {
    if (committed(reserve.scope, reserve.key) == null) {
      assign(reserve, COMMITTED);
    } else {
      drop(reserve);
    }
  }

  void drop(Reserve reserve) {
    all.remove(reserve);
    reserve.copies.forEach(store::remove);
  }

  void dropAll(Destination scope, String key) {
    of(scope, key).forEach(this::drop);
  }

  /** The messages of open transactions that have the key. */
  List<Copy> holders(Destination at, String key) {
    return store.in(at, copy -> copy.hasKey(key) && copy.uncommittedIn != null && !copy.inReserve);
  }

  void review(Destination scope, String key) {
    Reserve first = committed(scope, key);
    if (!store.in(scope, copy -> copy.hasKey(key) && copy.isWaiting()).isEmpty()) {
      dropAll(scope, key);
    } else if (first != null && holders(scope, key).isEmpty()) {
      all.remove(first);
      assign(first, null);
      dropAll(scope, key);
    }
  }
}
