package io.warrenmq.runtime.embedded.queue;

import io.warrenmq.runtime.embedded.records.Body;

/** What the index knows of an entry's delivery. */
public interface Reservation {
  /** False once a handler has claimed the delivery. */
  boolean isReserved();

  /** Puts the entry back in its queue. Returns false if a handler has claimed it. */
  boolean withdraw();

  /** Hands the delivery its body, unless it has one. */
  void load(Body body);

  /** The memory that the delivery takes. */
  int bytes();
}
