/** An application whose queues the tests reach from other languages. */
@NullMarked
package io.warrenmq.interop;

import org.jspecify.annotations.NullMarked;
