/** Ties sends to the outcome of the application's transactions. */
@NullMarked
package io.warrenmq.runtime.transaction;

import org.jspecify.annotations.NullMarked;
