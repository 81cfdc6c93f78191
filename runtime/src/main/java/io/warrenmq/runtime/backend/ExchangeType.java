package io.warrenmq.runtime.backend;

/** How an exchange picks queues. */
public enum ExchangeType {
  FANOUT,
  DIRECT,
  TOPIC,
  HEADERS
}
