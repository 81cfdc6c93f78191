/** Decides which channels are Warren's, and which queues and exchanges they use. */
@NullMarked
package io.warrenmq.runtime.channel.plan;

import org.jspecify.annotations.NullMarked;
