package io.warrenmq.runtime.broker;

/** A key within the queue, or the exchange's holder, in which it is to be unique. */
record ScopedKey(Queue scope, String key) {}
