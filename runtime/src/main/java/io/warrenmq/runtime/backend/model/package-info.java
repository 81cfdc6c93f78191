/** The values that the contract speaks of: destinations, messages, bindings and outcomes. */
@NullMarked
package io.warrenmq.runtime.backend.model;

import org.jspecify.annotations.NullMarked;
