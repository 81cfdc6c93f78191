/** How sends and attempts are reported to tracing and to the counters of refusals. */
@NullMarked
package io.warrenmq.runtime.telemetry;

import org.jspecify.annotations.NullMarked;
