package io.warrenmq.runtime.backend.model;

import io.warrenmq.runtime.support.Text;

/** Where a message is sent: a queue or an exchange. The two kinds do not share names. */
public record Destination(Kind kind, String name) {
  /** What the name stands for. */
  public enum Kind {
    QUEUE,
    EXCHANGE
  }

  public static Destination queue(String name) {
    return new Destination(Kind.QUEUE, name);
  }

  public static Destination exchange(String name) {
    return new Destination(Kind.EXCHANGE, name);
  }

  public boolean isQueue() {
    return kind == Kind.QUEUE;
  }

  @Override
  public String toString() {
    return (isQueue() ? "queue " : "exchange ") + Text.quote(name);
  }
}
