/** Warren beside its peers, in one run. Each trial has a new JVM and a new directory. */
@NullMarked
package io.warrenmq.benchmarks;

import org.jspecify.annotations.NullMarked;
