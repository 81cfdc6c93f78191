/** The rules that every back end follows, each written once. */
@NullMarked
package io.warrenmq.runtime.backend.policy;

import org.jspecify.annotations.NullMarked;
