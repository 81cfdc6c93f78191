/** Keeps the sends of open transactions on RabbitMQ until their outcome is known. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.transaction;

import org.jspecify.annotations.NullMarked;
