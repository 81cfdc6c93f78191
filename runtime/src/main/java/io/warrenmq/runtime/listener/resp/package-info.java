/**
 * The RESP listener. Bytes become {@code Request}s in the {@code RequestParser}, the {@code
 * RespSession} runs them in order, and {@code ReplyQueue} writes the answers in that order.
 */
@NullMarked
package io.warrenmq.runtime.listener.resp;

import org.jspecify.annotations.NullMarked;
