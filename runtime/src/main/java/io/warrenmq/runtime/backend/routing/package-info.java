/** Finds the bindings that match a message, at a cost that grows with the matches alone. */
@NullMarked
package io.warrenmq.runtime.backend.routing;

import org.jspecify.annotations.NullMarked;
