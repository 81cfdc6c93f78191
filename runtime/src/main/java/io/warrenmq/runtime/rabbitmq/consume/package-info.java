/** Fetches messages within a budget of heap, and settles them. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.consume;

import org.jspecify.annotations.NullMarked;
