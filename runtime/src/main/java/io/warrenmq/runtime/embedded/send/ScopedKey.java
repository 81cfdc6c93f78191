package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.embedded.queue.QueueState;

/** A key, and the queue or exchange within which it is unique. */
record ScopedKey(QueueState scope, String key) {}
