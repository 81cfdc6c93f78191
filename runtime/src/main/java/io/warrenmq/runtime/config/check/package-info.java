/** Reads queue policies, and stops the start on a setting that is wrong. */
@NullMarked
package io.warrenmq.runtime.config.check;

import org.jspecify.annotations.NullMarked;
