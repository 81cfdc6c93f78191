package io.warrenmq.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles every Java block of the manual. A block that starts with an annotation is the body of a
 * class, and any other that of a method. What blocks take as given is in {@code snippet.template}.
 */
class SnippetsTest {
  private static final Path PAGES = Path.of("../../docs/modules/ROOT/pages");
  private static final Pattern BLOCK =
      Pattern.compile("\\[source, ?java]\n----\n(.*?)\n----\n", Pattern.DOTALL);

  /** Their blocks are whole classes of this build, as {@link ManualTest} shows. */
  private static final List<String> COMPILED = List.of("recipes", "testing");

  @Test
  void everyJavaBlockCompiles(@TempDir Path work) throws IOException {
    String template = Files.readString(Path.of("src/test/resources/snippet.template"));
    List<String> sources = new ArrayList<>();
    try (Stream<Path> pages = Files.list(PAGES)) {
      for (Path page : pages.toList()) {
        String topic = page.getFileName().toString().replace(".adoc", "");
        List<MatchResult> blocks = BLOCK.matcher(Files.readString(page)).results().toList();
        for (int i = 0; i < blocks.size() && !COMPILED.contains(topic); i++) {
          String name = topic.replace('-', '_') + "_block" + (i + 1);
          String source = template.replace("NAME", name).replace("CODE", members(blocks.get(i)));
          sources.add(Files.writeString(work.resolve(name + ".java"), source).toString());
        }
      }
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments =
        Stream.concat(Stream.of("-proc:none", "-d", work.toString()), sources.stream())
            .toArray(String[]::new);

    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments);

    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    assertThat(sources).hasSizeGreaterThan(15);
  }

  private static String members(MatchResult block) {
    String code = block.group(1);
    return code.startsWith("@")
        ? code
        : "Object run() throws Exception { if (true) {\n" + code + "\n} return null; }";
  }
}
