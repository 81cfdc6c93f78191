/** An application with health, metrics and tracing, which the tests drive over HTTP. */
@NullMarked
package io.warrenmq.observability;

import org.jspecify.annotations.NullMarked;
