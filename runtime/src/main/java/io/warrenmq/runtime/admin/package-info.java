/** The {@code Warren} API, over any back end. */
@NullMarked
package io.warrenmq.runtime.admin;

import org.jspecify.annotations.NullMarked;
