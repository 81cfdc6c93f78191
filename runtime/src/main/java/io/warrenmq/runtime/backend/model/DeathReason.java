package io.warrenmq.runtime.backend.model;

/** Why a message was dead-lettered. The label is what users see, and what is stored. */
public enum DeathReason {
  MAX_ATTEMPTS("max-attempts"),
  REJECTED("rejected"),
  UNREADABLE("unreadable"),
  EXPIRED("expired"),
  UNROUTABLE("unroutable"),
  CRASHED("crashed"),
  MAX_LENGTH("max-length");

  private final String label;

  DeathReason(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }
}
