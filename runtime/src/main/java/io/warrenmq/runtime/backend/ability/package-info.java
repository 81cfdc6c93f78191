/** What only some back ends can do. */
@NullMarked
package io.warrenmq.runtime.backend.ability;

import org.jspecify.annotations.NullMarked;
