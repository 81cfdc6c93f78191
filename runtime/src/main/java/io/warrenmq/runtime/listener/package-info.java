/** What the protocol listeners share: binding, TLS, users and limits on connections. */
@NullMarked
package io.warrenmq.runtime.listener;

import org.jspecify.annotations.NullMarked;
