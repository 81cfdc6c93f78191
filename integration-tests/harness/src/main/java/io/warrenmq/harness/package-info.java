/** Runs a packaged application for a test: commands go to its input, and events come back. */
@NullMarked
package io.warrenmq.harness;

import org.jspecify.annotations.NullMarked;
