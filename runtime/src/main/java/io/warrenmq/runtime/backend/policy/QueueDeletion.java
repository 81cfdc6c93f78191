package io.warrenmq.runtime.backend.policy;

/** Whether a request to delete a queue removes it. */
public final class QueueDeletion {
  private QueueDeletion() {}

  /** A durable queue that a channel names or a consumer reads is still needed, so it stays. */
  public static boolean onlyEmpties(boolean temporary, boolean declared, boolean hasConsumers) {
    return !temporary && (declared || hasConsumers);
  }
}
