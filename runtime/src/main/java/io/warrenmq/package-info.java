/** Warren's public API. No other package is meant for applications. */
@NullMarked
package io.warrenmq;

import org.jspecify.annotations.NullMarked;
