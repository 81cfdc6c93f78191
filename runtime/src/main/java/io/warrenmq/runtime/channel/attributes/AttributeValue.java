package io.warrenmq.runtime.channel.attributes;

import io.warrenmq.runtime.support.Text;

/**
 * One channel attribute as it was given.
 *
 * @param value stripped; empty means not set
 * @param ordinal that of its source
 * @param unresolved whether it holds an expression that has no value
 */
public record AttributeValue(String key, String value, int ordinal, boolean unresolved) {
  static AttributeValue stronger(AttributeValue one, AttributeValue other) {
    return other.ordinal > one.ordinal ? other : one;
  }

  /** Made by an extension, not written by the user. */
  public boolean isDefault() {
    return ordinal < 0;
  }

  @Override
  public String toString() {
    return Text.oneLine(key + "=" + value);
  }
}
