package io.warrenmq.runtime.channel.produce;

/** All who inject an emitter share it, and a queue has no end, so no call can end it. */
public abstract class BaseEmitter {
  final EmitterSender outlet;

  BaseEmitter(EmitterSender outlet) {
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
