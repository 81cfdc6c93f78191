/** An append-only log of opaque, checksummed records, in pre-written segment files. */
@NullMarked
package io.warrenmq.runtime.journal;

import org.jspecify.annotations.NullMarked;
