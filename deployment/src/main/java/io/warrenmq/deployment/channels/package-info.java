/** Decides which channels are Warren's, and checks the methods that use them. */
@NullMarked
package io.warrenmq.deployment.channels;

import org.jspecify.annotations.NullMarked;
