package io.warrenmq.runtime.connector;

/** All who inject an emitter share it, and a queue has no end, so no call can end it. */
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
    return outlet.overflow().hasFailed();
  }

  public boolean hasRequests() {
    return outlet.overflow().hasRequests();
  }
}
