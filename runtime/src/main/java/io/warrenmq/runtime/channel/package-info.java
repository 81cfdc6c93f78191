/** Runs Reactive Messaging channels on any back end. This package starts and stops them. */
@NullMarked
package io.warrenmq.runtime.channel;

import org.jspecify.annotations.NullMarked;
