package io.warrenmq.runtime.channel.produce;

/** All who inject an emitter share it, and a queue has no end, so no call can end it. */
public abstract class BaseEmitter {
  final EmitterSender sender;

  BaseEmitter(EmitterSender sender) {
    this.sender = sender;
  }

  public void complete() {}

  public void error(Exception failure) {
    sender.ignoreEnd(failure);
  }

  public boolean isCancelled() {
    return sender.overflow().hasFailed();
  }

  public boolean hasRequests() {
    return sender.overflow().hasRequests();
  }
}
