package io.warrenmq.runtime.channel.produce;

/** {@code complete} and {@code error} do not end an emitter, since all who inject it share it. */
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
