package io.warrenmq.it.reactive.audit;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A persistence unit starts only if it has an entity. */
@Entity
public class AuditEntry {
  @Id public String id;
}
