/** What AMQP clients declare: names, arguments and owners. Nothing here writes a frame. */
@NullMarked
package io.warrenmq.runtime.listener.amqp.topology;

import org.jspecify.annotations.NullMarked;
