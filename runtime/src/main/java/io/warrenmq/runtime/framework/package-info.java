/** Every use of the internals of Vert.x and Mutiny. An upgrade can break only this package tree. */
@NullMarked
package io.warrenmq.runtime.framework;

import org.jspecify.annotations.NullMarked;
