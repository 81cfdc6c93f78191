package io.warrenmq.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No native image is built here, so this reads the static initialisers instead. */
class NativeImageTest {
  private static final String OF_THE_MACHINE =
      ".*(Runtime\\.|allocateDirect|Random|nanoTime|currentTimeMillis|\\.now$|Thread\\.|Executor).*";

  @Test
  void whatIsInitialisedInTheBuildTakesNothingFromTheMachineOrFromRunTimeClasses() {
    List<JavaAccess<?>> accesses =
        new ClassFileImporter()
            .importPackages("io.warrenmq.runtime").stream()
                .flatMap(type -> type.getStaticInitializer().stream())
                .flatMap(initializer -> initializer.getAccessesFromSelf().stream())
                .filter(it -> isOfTheMachine(it) || isInitialisedAtRunTime(it.getTargetOwner()))
                .toList();

    assertThat(accesses).as("the rule finds such state").anyMatch(NativeImageTest::isOfTheMachine);
    assertThat(accesses).filteredOn(it -> !isInitialisedAtRunTime(it.getOriginOwner())).isEmpty();
  }

  private static boolean isOfTheMachine(JavaAccess<?> access) {
    return access.getTargetOwner().getName().startsWith("java.")
        && (access.getTargetOwner().getName() + "." + access.getName()).matches(OF_THE_MACHINE);
  }

  private static boolean isInitialisedAtRunTime(JavaClass type) {
    return type.getName().equals(NativeImageProcessor.RUN_TIME_CLASS)
        || NativeImageProcessor.RUN_TIME_PACKAGES.stream().anyMatch(type.getName()::startsWith);
  }
}
