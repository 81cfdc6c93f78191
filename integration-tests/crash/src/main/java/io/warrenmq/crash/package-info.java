/** An application for tests to kill. It takes commands on its input and reports on its output. */
@NullMarked
package io.warrenmq.crash;

import org.jspecify.annotations.NullMarked;
