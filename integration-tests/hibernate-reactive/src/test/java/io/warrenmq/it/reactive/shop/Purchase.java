package io.warrenmq.it.reactive.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Purchase {
  @Id public String id;

  public static Purchase of(String id) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    return purchase;
  }
}
