/** Small tools that know nothing of queues: text, time, threads, logs and fatal errors. */
@NullMarked
package io.warrenmq.runtime.support;

import org.jspecify.annotations.NullMarked;
