/** The bytes of AMQP 0-9-1: frames, fields, tables, properties and error codes. */
@NullMarked
package io.warrenmq.runtime.listener.amqp.wire;

import org.jspecify.annotations.NullMarked;
