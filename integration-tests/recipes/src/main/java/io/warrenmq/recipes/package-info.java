/** The code that the manual shows. A test keeps the two equal. */
@NullMarked
package io.warrenmq.recipes;

import org.jspecify.annotations.NullMarked;
