/** Puts Warren's channels in the place of SmallRye's, through its and Quarkus's internals. */
@NullMarked
package io.warrenmq.runtime.framework.smallrye;

import org.jspecify.annotations.NullMarked;
