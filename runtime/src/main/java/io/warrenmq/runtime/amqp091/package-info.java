/** Converts between Warren's envelope and the properties and tables of AMQP 0-9-1. */
@NullMarked
package io.warrenmq.runtime.amqp091;

import org.jspecify.annotations.NullMarked;
