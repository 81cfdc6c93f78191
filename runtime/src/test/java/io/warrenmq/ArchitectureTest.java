package io.warrenmq;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String RUNTIME = "io.warrenmq.runtime";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.warrenmq");

  /**
   * Each part, and the parts besides {@code support} that it may use. Only the runtime package
   * itself may use them all.
   */
  private static final Map<String, Set<String>> ARROWS =
      Map.ofEntries(
          Map.entry("support", Set.of()),
          Map.entry("backend", Set.of()),
          Map.entry("config", Set.of("backend")),
          Map.entry("codec", Set.of("backend")),
          Map.entry("telemetry", Set.of("backend")),
          Map.entry("transaction", Set.of("backend")),
          Map.entry("amqp091", Set.of("backend")),
          Map.entry("embedded", Set.of("backend")),
          Map.entry("rabbitmq", Set.of("backend", "codec", "amqp091")),
          Map.entry(
              "listener", Set.of("embedded", "backend", "codec", "config", "framework", "amqp091")),
          Map.entry("send", Set.of("backend", "transaction")),
          Map.entry("observe", Set.of("backend", "telemetry")),
          Map.entry("framework", Set.of()),
          Map.entry(
              "admin",
              Set.of(
                  "backend", "codec", "config", "framework", "send", "telemetry", "transaction")),
          Map.entry(
              "channel",
              Set.of(
                  "backend", "codec", "config", "framework", "send", "telemetry", "transaction")),
          Map.entry(
              "framework.smallrye",
              Set.of(
                  "channel",
                  "backend",
                  "codec",
                  "config",
                  "framework",
                  "send",
                  "telemetry",
                  "transaction")),
          Map.entry("devui", Set.of("framework.smallrye", "channel", "backend", "config")));

  /** The packages within each large part, lowest first. Each uses only those before it. */
  private static final Map<String, String> LAYERS =
      Map.of(
          "backend", "model routing policy metrics ability . dispatch",
          "channel", "attributes plan startup threads consume produce invoke .",
          "embedded",
              "journal records index loop queue storage delivery topology send admin recovery .",
          "rabbitmq", "connection message topology publish consume transaction .");

  /** One AMQP connection and its channels, which are one state machine. */
  private static final String AMQP_CONNECTION = RUNTIME + ".listener.amqp";

  private static final int LARGEST_CYCLE = 8;
  private static final int FULLEST_PACKAGE = 20;

  @Test
  void thePublicApiImportsNothingBelowIt() {
    noClasses()
        .that()
        .resideInAPackage("io.warrenmq")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(RUNTIME + "..")
        .check(CLASSES);
  }

  @Test
  void eachPartUsesOnlyThePartsThatItMay() {
    List<String> crossings = new ArrayList<>();
    for (var type : CLASSES) {
      String from = part(type.getPackageName());
      for (var dependency : type.getDirectDependenciesFromSelf()) {
        String target = dependency.getTargetClass().getPackageName();
        String to = part(target);
        if (!from.isEmpty()
            && target.startsWith(RUNTIME)
            && !to.equals(from)
            && !to.equals("support")
            && !ARROWS.getOrDefault(from, Set.of()).contains(to)) {
          crossings.add(dependency.getDescription());
        }
      }
    }
    assertThat(crossings).isEmpty();
  }

  @Test
  void eachLayerUsesOnlyTheLayersBelowIt() {
    List<String> upward = new ArrayList<>();
    for (var type : CLASSES) {
      String part = part(type.getPackageName());
      for (var dependency : type.getDirectDependenciesFromSelf()) {
        String target = dependency.getTargetClass().getPackageName();
        if (LAYERS.containsKey(part)
            && part.equals(part(target))
            && layer(part, target) > layer(part, type.getPackageName())) {
          upward.add(dependency.getDescription());
        }
      }
    }
    assertThat(upward).isEmpty();
  }

  private static int layer(String part, String packageName) {
    String below = packageName.substring((RUNTIME + "." + part).length());
    String name = below.isEmpty() ? "." : below.substring(1).replaceFirst("\\..*", "");
    List<String> layers = List.of(LAYERS.get(part).split(" ", -1));
    assertThat(layers).contains(name);
    return layers.indexOf(name);
  }

  @Test
  void noPackageIsTooFullToRead() {
    assertThat(
            topLevelClasses()
                .filter(type -> type.getPackageName().startsWith(RUNTIME))
                .collect(groupingBy(JavaClass::getPackageName, counting())))
        .allSatisfy(
            (name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(FULLEST_PACKAGE));
  }

  @Test
  void onlyTheBackEndsShareClassNames() {
    assertThat(
            topLevelClasses().collect(groupingBy(JavaClass::getSimpleName, counting())).entrySet())
        .filteredOn(name -> name.getValue() > 1)
        .extracting(Map.Entry::getKey)
        .containsExactlyInAnyOrder("Settlements", "CrashIsolation");
  }

  @Test
  void cyclesOfClassesAreSmall() {
    Map<String, Set<String>> uses = new HashMap<>();
    for (var type : CLASSES) {
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(target -> target.getPackageName().equals(type.getPackageName()))
          .forEach(
              target ->
                  uses.computeIfAbsent(file(type), none -> new HashSet<>()).add(file(target)));
    }
    Map<String, Set<String>> reaches = new HashMap<>();
    uses.keySet().forEach(file -> reaches.put(file, reachable(file, uses)));

    reaches.forEach(
        (file, reached) -> {
          if (!file.replaceFirst("\\.\\w+$", "").equals(AMQP_CONNECTION)) {
            assertThat(reached)
                .filteredOn(other -> reaches.getOrDefault(other, Set.of()).contains(file))
                .hasSizeLessThanOrEqualTo(LARGEST_CYCLE);
          }
        });
  }

  private static Set<String> reachable(String from, Map<String, Set<String>> uses) {
    Set<String> reached = new HashSet<>();
    Deque<String> unvisited = new ArrayDeque<>(List.of(from));
    while (!unvisited.isEmpty()) {
      uses.getOrDefault(unvisited.remove(), Set.of()).stream()
          .filter(reached::add)
          .forEach(unvisited::add);
    }
    return reached;
  }

  private static String file(JavaClass type) {
    return type.getName().replaceFirst("\\$.*", "");
  }

  /** Leaves out {@code package-info} and what the compiler and Quarkus generate. */
  private static Stream<JavaClass> topLevelClasses() {
    return CLASSES.stream().filter(type -> type.getName().matches("[\\w.]+"));
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.warrenmq.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theBrokerAndTheJournalKnowNoFramework() {
    noClasses()
        .that()
        .resideInAnyPackage(RUNTIME + ".embedded..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "jakarta..", "io.quarkus..", "io.smallrye..", "org.eclipse..", "io.vertx..")
        .check(CLASSES);
  }

  @Test
  void onlyTheFrameworkPackageUsesOtherLibrariesInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackage(RUNTIME + ".framework..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.smallrye.reactive.messaging.providers..",
                    "io.quarkus.smallrye.reactivemessaging.runtime..",
                    "io.quarkus.vertx.core.runtime..",
                    "io.vertx.core.impl..",
                    "io.smallrye.mutiny.operators..")
                // The guide to writing connectors prescribes these.
                .and(not(resideInAPackage("io.smallrye.reactive.messaging.providers.locals"))))
        .check(CLASSES);
  }

  private static String part(String packageName) {
    if (!packageName.startsWith(RUNTIME + ".")) {
      return "";
    }
    String below = packageName.substring(RUNTIME.length() + 1);
    return ARROWS.containsKey(below) ? below : below.replaceFirst("\\..*", "");
  }
}
