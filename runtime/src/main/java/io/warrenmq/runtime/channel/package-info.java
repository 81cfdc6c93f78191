/** Joins channels to a back end: sources, sinks, ack and nack, and transactions. */
@NullMarked
package io.warrenmq.runtime.channel;

import org.jspecify.annotations.NullMarked;
