/** Reads the settings under {@code mp.messaging}. */
@NullMarked
package io.warrenmq.runtime.channel.attributes;

import org.jspecify.annotations.NullMarked;
