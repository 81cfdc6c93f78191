/** Counting, browsing, purging, redriving, exporting and backing up. */
@NullMarked
package io.warrenmq.runtime.embedded.admin;

import org.jspecify.annotations.NullMarked;
