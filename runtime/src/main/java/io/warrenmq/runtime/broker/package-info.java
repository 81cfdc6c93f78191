/** The embedded back end: queues, exchanges, timers and leases over one journal. */
@NullMarked
package io.warrenmq.runtime.broker;

import org.jspecify.annotations.NullMarked;
