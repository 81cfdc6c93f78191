/** The files and threads under the journal. Nothing here knows the log's format. */
@NullMarked
package io.warrenmq.runtime.embedded.journal.disk;

import org.jspecify.annotations.NullMarked;
