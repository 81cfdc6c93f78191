/** The queues, exchanges and bindings that exist, and where they route a message. */
@NullMarked
package io.warrenmq.runtime.embedded.topology;

import org.jspecify.annotations.NullMarked;
