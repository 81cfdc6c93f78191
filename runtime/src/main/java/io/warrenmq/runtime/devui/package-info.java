/** The server side of the Dev UI. It has beans only in dev mode. */
@NullMarked
package io.warrenmq.runtime.devui;

import org.jspecify.annotations.NullMarked;
