/** The {@code quarkus.warren.*} settings, as users write them. */
@NullMarked
package io.warrenmq.runtime.config;

import org.jspecify.annotations.NullMarked;
