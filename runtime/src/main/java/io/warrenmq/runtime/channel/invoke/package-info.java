/** Calls {@code @Incoming} methods, and ties their outputs to their inputs. */
@NullMarked
package io.warrenmq.runtime.channel.invoke;

import org.jspecify.annotations.NullMarked;
