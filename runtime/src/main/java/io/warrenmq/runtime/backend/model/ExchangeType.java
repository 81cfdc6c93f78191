package io.warrenmq.runtime.backend.model;

/** How an exchange picks queues. */
public enum ExchangeType {
  FANOUT,
  DIRECT,
  TOPIC,
  HEADERS
}
