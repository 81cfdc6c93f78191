package io.warrenmq.recipes;

/** The application's own work, which the recipes call. */
public interface Shop {
  void closeIfUnpaid(String orderId);

  void remind(String appointmentId);

  void reindex(String productId);

  void importPrices();

  void ship(Purchase purchase);
}
