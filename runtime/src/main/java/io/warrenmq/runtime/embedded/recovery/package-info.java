/** Rebuilds the broker's state from the journal at a start. */
@NullMarked
package io.warrenmq.runtime.embedded.recovery;

import org.jspecify.annotations.NullMarked;
