/**
 * What the broker writes to its journal. Records hold outcomes, so replaying them consults no
 * clock, binding or setting. Numbers are big-endian, and times are microseconds.
 */
@NullMarked
package io.warrenmq.runtime.embedded.records;

import org.jspecify.annotations.NullMarked;
