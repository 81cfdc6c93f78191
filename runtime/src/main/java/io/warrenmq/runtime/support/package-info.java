/** Threads, timers and the record of a fatal error, which know nothing of messages. */
@NullMarked
package io.warrenmq.runtime.support;

import org.jspecify.annotations.NullMarked;
