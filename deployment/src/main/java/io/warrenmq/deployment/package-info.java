/** Warren's build steps, one processor a job. */
@NullMarked
package io.warrenmq.deployment;

import org.jspecify.annotations.NullMarked;
