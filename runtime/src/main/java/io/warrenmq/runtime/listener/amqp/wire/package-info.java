/**
 * The bytes of AMQP 0-9-1: frames, fields, tables and properties. Bad input is a {@code
 * AmqpException}.
 */
@NullMarked
package io.warrenmq.runtime.listener.amqp.wire;

import org.jspecify.annotations.NullMarked;
