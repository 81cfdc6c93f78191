/** The embedded back end: queues, exchanges, timers and leases over one journal. */
@NullMarked
package io.warrenmq.runtime.embedded;

import org.jspecify.annotations.NullMarked;
