package io.warrenmq.runtime.admin;

import io.warrenmq.Limits;
import io.warrenmq.WarrenExchange;
import io.warrenmq.runtime.backend.Destination;

final class ExchangeHandle extends Handle implements WarrenExchange {
  ExchangeHandle(String name, Services services) {
    super(Destination.exchange(Limits.checkName("exchange name", name)), services);
  }
}
