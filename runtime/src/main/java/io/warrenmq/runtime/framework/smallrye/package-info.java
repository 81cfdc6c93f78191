/** Takes Warren's channels out of SmallRye's graph. The only code that knows its internals. */
@NullMarked
package io.warrenmq.runtime.framework.smallrye;

import org.jspecify.annotations.NullMarked;
