/** Queues in memory: their entries, in order of due time, priority and group. */
@NullMarked
package io.warrenmq.runtime.embedded.queue;

import org.jspecify.annotations.NullMarked;
