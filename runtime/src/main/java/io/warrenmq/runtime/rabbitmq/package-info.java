/**
 * The back end that keeps messages on a RabbitMQ cluster.
 *
 * <p>It holds three connections, each with a thread: one publishes, one consumes, and one serves
 * administration. So acks still flow while RabbitMQ blocks publishers. A message that must change
 * its place, for a retry or as a dead letter, is published anew, and the original is acked only
 * after the copy's confirm. An error on any of the threads may have cut a change of state short, so
 * it fails the back end.
 *
 * <p>Its layers, from the bottom: connection, message, topology, publish, consume, transaction.
 */
@NullMarked
package io.warrenmq.runtime.rabbitmq;

import org.jspecify.annotations.NullMarked;
