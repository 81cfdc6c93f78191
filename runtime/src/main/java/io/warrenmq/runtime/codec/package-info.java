/** Turns payloads into bodies and back. */
@NullMarked
package io.warrenmq.runtime.codec;

import org.jspecify.annotations.NullMarked;
