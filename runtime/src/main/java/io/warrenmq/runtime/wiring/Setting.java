package io.warrenmq.runtime.wiring;

import io.warrenmq.runtime.support.Text;

/**
 * One channel attribute as it was given.
 *
 * @param value stripped; empty means not set
 * @param ordinal that of its source
 * @param unresolved whether it holds an expression that has no value
 */
record Setting(String key, String value, int ordinal, boolean unresolved) {
  static Setting stronger(Setting one, Setting other) {
    return other.ordinal > one.ordinal ? other : one;
  }

  /** Made by an extension, not written by the user. */
  boolean isDefault() {
    return ordinal < 0;
  }

  @Override
  public String toString() {
    return Text.oneLine(key + "=" + value);
  }
}
