package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.embedded.queue.QueueState;

/** A key within the queue, or the exchange's holder, in which it is to be unique. */
record ScopedKey(QueueState scope, String key) {}
