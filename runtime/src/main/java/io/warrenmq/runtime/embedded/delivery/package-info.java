/** From a ready entry to its consumer, and back as an ack, a retry or a dead letter. */
@NullMarked
package io.warrenmq.runtime.embedded.delivery;

import org.jspecify.annotations.NullMarked;
