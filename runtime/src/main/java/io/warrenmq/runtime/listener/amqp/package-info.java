/**
 * AMQP 0-9-1 as RabbitMQ speaks it, translated to calls on the broker. All state of a connection
 * belongs to its event loop; the few methods that the broker's threads call say so.
 */
@NullMarked
package io.warrenmq.runtime.listener.amqp;

import org.jspecify.annotations.NullMarked;
