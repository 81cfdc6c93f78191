/** From a queue to a stream of messages: credit, attempts, acks and nacks. */
@NullMarked
package io.warrenmq.runtime.channel.consume;

import org.jspecify.annotations.NullMarked;
