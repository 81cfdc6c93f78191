/** Health, metrics and tracing. Each bean exists only in an application with its extension. */
@NullMarked
package io.warrenmq.runtime.observe;

import org.jspecify.annotations.NullMarked;
