/** Start and stop: the only place that assembles the parts. */
@NullMarked
package io.warrenmq.runtime;

import org.jspecify.annotations.NullMarked;
