@NullMarked
package io.warrenmq.it.rabbitmq;

import org.jspecify.annotations.NullMarked;
