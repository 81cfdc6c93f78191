/** What health checks and metrics read of a back end. */
@NullMarked
package io.warrenmq.runtime.backend.metrics;

import org.jspecify.annotations.NullMarked;
