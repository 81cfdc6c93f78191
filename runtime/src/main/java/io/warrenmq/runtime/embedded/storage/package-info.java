/** Writes entries to the journal, loads their bodies, and keeps room on the disk. */
@NullMarked
package io.warrenmq.runtime.embedded.storage;

import org.jspecify.annotations.NullMarked;
