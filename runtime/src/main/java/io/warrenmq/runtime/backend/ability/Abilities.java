package io.warrenmq.runtime.backend.ability;

import io.warrenmq.Feature;
import io.warrenmq.TestClock;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a back end can do beyond {@link Backend}. Most abilities are interfaces, which it implements
 * or lacks. A call that needs a missing one is refused here, in the same words for every back end.
 */
public final class Abilities {
  private static final Map<Feature, Class<?>> INTERFACES =
      Map.of(
          Feature.KEYS, KeyOperations.class,
          Feature.BROWSE, Browsing.class,
          Feature.PAUSE, Pausing.class,
          Feature.BACKUP, Backups.class,
          Feature.TEST_CLOCK, TestClock.class);

  private final String backend;
  private final Set<Feature> plainFeatures;
  private final Map<Class<?>, Object> present;
  private final Map<Class<?>, String> advice;

  private Abilities(
      String backend,
      Set<Feature> plainFeatures,
      Map<Class<?>, Object> present,
      Map<Class<?>, String> advice) {
    this.backend = backend;
    this.plainFeatures = plainFeatures;
    this.present = present;
    this.advice = advice;
  }

  /**
   * Abilities without any of the interfaces, which {@link #with} adds.
   *
   * @param backend its value of {@code quarkus.warren.backend}
   * @param plainFeatures those that need no interface, such as groups
   */
  public static Abilities of(String backend, Feature... plainFeatures) {
    return new Abilities(backend, Set.of(plainFeatures), Map.of(), Map.of());
  }

  public <T> Abilities with(Class<T> ability, T implementation) {
    return new Abilities(backend, plainFeatures, plus(present, ability, implementation), advice);
  }

  /** Adds the advice with which a call that needs this missing ability is refused. */
  public Abilities without(Class<?> ability, String instead) {
    return new Abilities(backend, plainFeatures, present, plus(advice, ability, instead));
  }

  /**
   * These abilities, but with keys and groups only where the other has them, and with the other's
   * refusals.
   */
  public Abilities withKeysAndGroupsOf(Abilities other) {
    Set<Feature> features = new HashSet<>(plainFeatures);
    Map<Class<?>, Object> kept = new HashMap<>(present);
    features.removeIf(feature -> feature == Feature.GROUPS && !other.supports(feature));
    kept.keySet().removeIf(type -> type == KeyOperations.class && !other.supports(Feature.KEYS));
    return new Abilities(other.backend, features, kept, other.advice);
  }

  private static <V> Map<Class<?>, V> plus(Map<Class<?>, V> map, Class<?> key, V value) {
    Map<Class<?>, V> more = new HashMap<>(map);
    more.put(key, value);
    return more;
  }

  public boolean supports(Feature feature) {
    Class<?> ability = INTERFACES.get(feature);
    return ability == null ? plainFeatures.contains(feature) : present.containsKey(ability);
  }

  public <T> Optional<T> find(Class<T> ability) {
    return Optional.ofNullable(ability.cast(present.get(ability)));
  }

  /** Throws a refusal that begins with {@code what}, if the ability is missing. */
  public <T> T require(Class<T> ability, String what) {
    return find(ability).orElseThrow(() -> refusal(what, advice.getOrDefault(ability, "")));
  }

  public KeyOperations keys(String call) {
    return require(KeyOperations.class, "A message key, and with it " + call + ",");
  }

  public Browsing browsing() {
    return require(Browsing.class, "Browsing");
  }

  public Pausing pausing(boolean pause) {
    return require(Pausing.class, pause ? "A pause" : "A pause, and with it resume,");
  }

  public QueueMoves moves() {
    return require(QueueMoves.class, "moveTo");
  }

  public Backups backups() {
    return require(Backups.class, "A backup");
  }

  public WarrenException refusal(String what, String instead) {
    return new WarrenException(
        "%s is not available with quarkus.warren.backend=%s. %s"
            .formatted(what, backend, instead)
            .strip());
  }
}
