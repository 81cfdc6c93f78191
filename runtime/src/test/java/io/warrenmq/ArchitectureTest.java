package io.warrenmq;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
