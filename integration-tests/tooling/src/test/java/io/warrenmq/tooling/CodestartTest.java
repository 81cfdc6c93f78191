package io.warrenmq.tooling;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.devtools.codestarts.quarkus.QuarkusCodestartCatalog;
import io.quarkus.devtools.codestarts.quarkus.QuarkusCodestartData.QuarkusDataKey;
import io.quarkus.devtools.codestarts.quarkus.QuarkusCodestartProjectInput;
import io.quarkus.platform.descriptor.loader.json.ClassPathResourceLoader;
import io.quarkus.platform.descriptor.loader.json.DirectoryResourceLoader;
import io.quarkus.registry.catalog.Extension;
import io.quarkus.registry.catalog.ExtensionCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.util.Files;
import org.junit.jupiter.api.Test;

/** Makes a project as Quarkus's tools do. {@code .ci/first-program} then builds and tests it. */
class CodestartTest {
  private static final Path RUNTIME = Path.of("..", "..", "runtime");
  private static final Path PROJECT = Path.of("target", "codestart");

  @Test
  void aNewProjectWithWarrenHasItsCodeInTheChosenPackage() throws IOException {
    Extension warren =
        Extension.fromFile(RUNTIME.resolve("target/classes/META-INF/quarkus-extension.yaml"));
    String quarkus = (String) warren.getMetadata().get("built-with-quarkus-core");
    QuarkusCodestartCatalog catalog =
        QuarkusCodestartCatalog.fromExtensionsCatalog(
            ExtensionCatalog.builder().addExtension(warren).build(),
            List.of(
                new ClassPathResourceLoader(),
                new DirectoryResourceLoader(RUNTIME.resolve("src/main"))));
    QuarkusCodestartProjectInput input =
        QuarkusCodestartProjectInput.builder()
            .addExtension(warren.getArtifact())
            .addBoms(List.of("io.quarkus:quarkus-bom:" + quarkus))
            .noDockerfiles()
            .noBuildToolWrapper()
            .putData(QuarkusDataKey.PROJECT_PACKAGE_NAME, "com.example")
            .putData(QuarkusDataKey.JAVA_VERSION, "17")
            .putData(QuarkusDataKey.QUARKUS_VERSION, quarkus)
            .putData(QuarkusDataKey.BOM_GROUP_ID, "io.quarkus")
            .putData(QuarkusDataKey.BOM_ARTIFACT_ID, "quarkus-bom")
            .putData(QuarkusDataKey.BOM_VERSION, quarkus)
            .putData(QuarkusDataKey.QUARKUS_MAVEN_PLUGIN_GROUP_ID, "io.quarkus")
            .putData(QuarkusDataKey.QUARKUS_MAVEN_PLUGIN_ARTIFACT_ID, "quarkus-maven-plugin")
            .putData(QuarkusDataKey.QUARKUS_MAVEN_PLUGIN_VERSION, quarkus)
            .putData(QuarkusDataKey.MAVEN_COMPILER_PLUGIN_VERSION, "3.14.1")
            .putData(QuarkusDataKey.MAVEN_SUREFIRE_PLUGIN_VERSION, "3.5.4")
            .build();
    Files.delete(PROJECT.toFile());

    catalog.createProject(input).generate(PROJECT);

    assertThat(PROJECT.resolve("pom.xml")).content().contains("quarkus-warren<");
    assertThat(PROJECT.resolve("README.md")).content().contains("moves Warren's clock");
    assertThat(PROJECT.resolve("src/main/java/com/example/Reminders.java"))
        .content()
        .startsWith("package com.example;");
    assertThat(PROJECT.resolve("src/test/java/com/example/RemindersTest.java")).exists();
  }
}
