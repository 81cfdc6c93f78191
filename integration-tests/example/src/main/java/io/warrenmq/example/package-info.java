/** A small shop: order time-outs, retried mail, shared work and a broadcast. */
@NullMarked
package io.warrenmq.example;

import org.jspecify.annotations.NullMarked;
