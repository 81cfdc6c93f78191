package io.warrenmq.runtime.embedded;

/** A key within the queue, or the exchange's holder, in which it is to be unique. */
record ScopedKey(QueueState scope, String key) {}
