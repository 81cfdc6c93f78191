/** A message and its state as AMQP properties, and what RabbitMQ cannot carry. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.message;

import org.jspecify.annotations.NullMarked;
