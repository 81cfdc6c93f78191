package io.warrenmq.runtime.connector;

/** All who inject an emitter share it, and a queue has no end, so nobody can end it. */
public abstract class EndlessEmitter {
  final Outlet outlet;

  EndlessEmitter(Outlet outlet) {
    this.outlet = outlet;
  }

  public void complete() {}

  public void error(Exception failure) {
    outlet.ignoreEnd(failure);
  }

  public boolean isCancelled() {
    return false;
  }

  public boolean hasRequests() {
    return true;
  }
}
