/** Publishes with confirms: an application's sends, and the copies that move a message. */
@NullMarked
package io.warrenmq.runtime.rabbitmq.publish;

import org.jspecify.annotations.NullMarked;
