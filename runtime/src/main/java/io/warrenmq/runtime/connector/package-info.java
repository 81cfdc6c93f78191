/** Joins channels to a back end: sources, sinks, ack and nack, and transactions. */
@NullMarked
package io.warrenmq.runtime.connector;

import org.jspecify.annotations.NullMarked;
