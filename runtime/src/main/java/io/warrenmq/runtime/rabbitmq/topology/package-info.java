/** Declares queues, exchanges and bindings, and the queues that make delays. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.topology;

import org.jspecify.annotations.NullMarked;
