/** From an emitter or an {@code @Outgoing} method to the back end. */
@NullMarked
package io.warrenmq.runtime.channel.produce;

import org.jspecify.annotations.NullMarked;
