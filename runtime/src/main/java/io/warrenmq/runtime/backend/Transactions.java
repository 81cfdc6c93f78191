package io.warrenmq.runtime.backend;

import io.warrenmq.WarrenException;
import org.jspecify.annotations.Nullable;

/** Finds the application's transaction on the calling thread. */
public interface Transactions {
  /**
   * The back end's transaction that ends with the caller's, made on first use. Null if the caller
   * has none. The caller neither commits it nor rolls it back.
   *
   * @throws WarrenException if the caller's transaction can no longer commit
   */
  @Nullable Transaction current();
}
