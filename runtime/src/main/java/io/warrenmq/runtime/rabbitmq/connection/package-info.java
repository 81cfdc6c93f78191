/** Connections that reconnect, each with its thread, and RabbitMQ's errors in plain words. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.connection;

import org.jspecify.annotations.NullMarked;
