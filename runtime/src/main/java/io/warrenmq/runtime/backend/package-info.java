/** The contract between a back end and the channels and API that use it. */
@NullMarked
package io.warrenmq.runtime.backend;

import org.jspecify.annotations.NullMarked;
