/** Hands the messages that a back end fetches from a server to its consumers, under leases. */
@NullMarked
package io.warrenmq.runtime.backend.dispatch;

import org.jspecify.annotations.NullMarked;
