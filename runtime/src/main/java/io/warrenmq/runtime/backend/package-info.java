/** What the connector and the {@code Warren} API need of a back end, and what back ends share. */
@NullMarked
package io.warrenmq.runtime.backend;

import org.jspecify.annotations.NullMarked;
