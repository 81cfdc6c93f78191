package io.warrenmq.deployment.channels.portable;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the handlers of an application saw, by a name that each chooses. */
@Singleton
public class Seen {
  private final Map<String, Queue<Object>> items = new ConcurrentHashMap<>();

  public void add(String name, Object item) {
    items.computeIfAbsent(name, absent -> new ConcurrentLinkedQueue<>()).add(item);
  }

  public List<Object> now(String name) {
    return List.copyOf(items.getOrDefault(name, new ConcurrentLinkedQueue<>()));
  }

  /** Waits for at least this many. */
  public List<Object> await(String name, int count) {
    Apps.eventually().untilAsserted(() -> assertThat(now(name)).hasSizeGreaterThanOrEqualTo(count));
    return now(name);
  }
}
