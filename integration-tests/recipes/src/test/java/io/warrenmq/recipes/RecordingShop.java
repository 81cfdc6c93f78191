package io.warrenmq.recipes;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

@Singleton
class RecordingShop implements Shop {
  final List<String> calls = new CopyOnWriteArrayList<>();
  final AtomicInteger imports = new AtomicInteger();

  @Override
  public void closeIfUnpaid(String orderId) {
    calls.add("close " + orderId);
  }

  @Override
  public void remind(String appointmentId) {
    calls.add("remind " + appointmentId);
  }

  @Override
  public void reindex(String productId) {
    calls.add("reindex " + productId);
  }

  @Override
  public void importPrices() {
    if (imports.incrementAndGet() == 2) {
      throw new IllegalStateException("The supplier is down");
    }
  }

  @Override
  public void ship(Purchase purchase) {
    calls.add("ship " + purchase.item);
  }
}
