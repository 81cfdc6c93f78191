/** The threads that run handlers and callbacks, and the bounds on them. */
@NullMarked
package io.warrenmq.runtime.channel.threads;

import org.jspecify.annotations.NullMarked;
