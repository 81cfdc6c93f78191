package io.warrenmq.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages hold their code in full, so that they read well in a repository browser too. */
class ManualTest {
  private static final Path ROOT = Path.of("..", "..");
  private static final String RECIPES =
      "integration-tests/recipes/src/%s/java/io/warrenmq/recipes/%s.java";
  private static final String FIRST_PROGRAM =
      "integration-tests/first-program/src/main/java/org/acme/OrderTimeouts.java";

  @ParameterizedTest
  @ValueSource(strings = {"OrderTimeouts", "Reminders", "SearchIndex", "PriceImport", "Checkout"})
  void eachRecipeIsTheCompiledCode(String name) throws IOException {
    assertThat(page("recipes"))
        .contains("----\n" + code(RECIPES.formatted("main", name)) + "----\n");
  }

  @Test
  void theTestingPageShowsATestThatRuns() throws IOException {
    assertThat(page("testing"))
        .contains("----\n" + code(RECIPES.formatted("test", "OrderTimeoutsTest")) + "----\n");
  }

  @Test
  void theFirstProgramIsTheOneThatRunsOutsideTheCheckout() throws IOException {
    assertThat(read("README.md")).contains("```java\n" + code(FIRST_PROGRAM) + "```\n");
    assertThat(page("index")).contains("----\n" + code(FIRST_PROGRAM) + "----\n");
  }

  @Test
  void eachClassThatTheArchitecturePageNamesExists() throws IOException {
    List<String> named =
        Pattern.compile("`([A-Z]\\w+)`")
            .matcher(page("architecture"))
            .results()
            .map(name -> name.group(1) + ".java")
            .toList();
    try (Stream<Path> runtime = Files.walk(ROOT.resolve("runtime/src"));
        Stream<Path> deployment = Files.walk(ROOT.resolve("deployment/src"))) {
      assertThat(Stream.concat(runtime, deployment).map(file -> file.getFileName().toString()))
          .containsAll(named);
    }
  }

  private static String page(String name) throws IOException {
    return read("docs/modules/ROOT/pages/" + name + ".adoc");
  }

  /** All that follows the imports. */
  private static String code(String file) throws IOException {
    String source = read(file);
    return source.substring(source.indexOf("\n\n", source.lastIndexOf("\nimport ")) + 2);
  }

  private static String read(String file) throws IOException {
    return Files.readString(ROOT.resolve(file)).replace("\r\n", "\n");
  }
}
