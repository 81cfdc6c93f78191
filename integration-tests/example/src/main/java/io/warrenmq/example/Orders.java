package io.warrenmq.example;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jboss.logging.Logger;

/**
 * Stands in for a database. It forgets its orders at a restart, while Warren keeps its messages.
 */
@ApplicationScoped
public class Orders {
  private static final Logger LOG = Logger.getLogger(Orders.class);

  public enum Status {
    PLACED,
    PAID,
    CLOSED
  }

  private final Map<String, Status> statuses = new ConcurrentHashMap<>();
  private final Map<String, List<String>> histories = new ConcurrentHashMap<>();

  /** False if the id is taken. */
  boolean add(String id) {
    return statuses.putIfAbsent(id, Status.PLACED) == null;
  }

  /** False if the order is unknown, or was paid or closed before. */
  boolean settle(String id, Status outcome) {
    return statuses.replace(id, Status.PLACED, outcome);
  }

  Optional<Status> status(String id) {
    return Optional.ofNullable(statuses.get(id));
  }

  void note(String id, String what) {
    LOG.infof("Order %s: %s", id, what);
    histories.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>()).add(what);
  }

  List<String> history(String id) {
    return histories.getOrDefault(id, List.of());
  }
}
