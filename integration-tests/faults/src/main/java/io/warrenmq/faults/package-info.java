/** An application whose own code fails and blocks when a test asks for it. */
@NullMarked
package io.warrenmq.faults;

import org.jspecify.annotations.NullMarked;
