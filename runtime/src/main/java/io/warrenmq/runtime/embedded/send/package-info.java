/** How messages enter queues: sends, keys, transactions and dead-lettering. */
@NullMarked
package io.warrenmq.runtime.embedded.send;

import org.jspecify.annotations.NullMarked;
