/** An append-only log of opaque, checksummed records, in pre-written segment files. */
@NullMarked
package io.warrenmq.runtime.embedded.journal;

import org.jspecify.annotations.NullMarked;
