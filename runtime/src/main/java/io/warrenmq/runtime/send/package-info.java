/** What every send that an application makes by a call goes through: emitters and the API. */
@NullMarked
package io.warrenmq.runtime.send;

import org.jspecify.annotations.NullMarked;
