/** Declares the planned queues, and checks them against what is stored. */
@NullMarked
package io.warrenmq.runtime.channel.startup;

import org.jspecify.annotations.NullMarked;
