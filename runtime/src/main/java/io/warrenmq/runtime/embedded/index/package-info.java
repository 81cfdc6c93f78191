/** Compact collections over slots: the small numbers that stand for entries in memory. */
@NullMarked
package io.warrenmq.runtime.embedded.index;

import org.jspecify.annotations.NullMarked;
