/** The broker's one thread: its clocks, its mailbox, and the answers that wait for a sync. */
@NullMarked
package io.warrenmq.runtime.embedded.loop;

import org.jspecify.annotations.NullMarked;
