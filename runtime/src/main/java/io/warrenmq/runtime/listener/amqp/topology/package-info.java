/** AMQP's rules for declaring queues, exchanges and bindings. Nothing here writes a frame. */
@NullMarked
package io.warrenmq.runtime.listener.amqp.topology;

import org.jspecify.annotations.NullMarked;
