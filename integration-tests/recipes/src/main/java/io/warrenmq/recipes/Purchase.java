package io.warrenmq.recipes;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;

@Entity
public class Purchase {
  @Id @GeneratedValue public long id;
  public String item = "";
}
