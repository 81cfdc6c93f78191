package io.warrenmq.runtime.admin;

import io.warrenmq.Limits;
import io.warrenmq.WarrenExchange;
import io.warrenmq.runtime.backend.model.Destination;

final class ExchangeHandle extends DestinationHandle implements WarrenExchange {
  ExchangeHandle(String name, Services services) {
    super(Destination.exchange(Limits.checkName("exchange name", name)), services);
  }
}
