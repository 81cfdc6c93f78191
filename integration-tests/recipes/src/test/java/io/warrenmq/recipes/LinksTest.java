package io.warrenmq.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinksTest {
  private static final Path ROOT = Path.of("..", "..");
  private static final Path PAGES = ROOT.resolve("docs/modules/ROOT/pages");
  private static final Path NAVIGATION = PAGES.resolveSibling("nav.adoc");

  /** An anchor must be written out, since Antora and a repository browser make different ones. */
  @Test
  void eachLinkInTheManualHasItsPageAndAnchor() throws IOException {
    for (Path page : Stream.concat(pages().stream(), Stream.of(NAVIGATION)).toList()) {
      for (MatchResult link : find("xref:([^#\\[]+)(#[^\\[]+)?\\[", page)) {
        assertThat(PAGES.resolve(link.group(1)))
            .as("%s in %s", link.group(), page)
            .content()
            .contains(link.group(2) == null ? "= " : "[" + link.group(2) + "]");
      }
    }
  }

  @Test
  void eachPageIsInTheNavigation() throws IOException {
    List<String> names = pages().stream().map(page -> page.getFileName().toString()).toList();

    assertThat(NAVIGATION).content().contains(names);
  }

  @Test
  void theReadmeLinksEachSectionOfTheNavigationToItsFirstPage() throws IOException {
    List<String> links =
        Stream.concat(
                find("(?m)^\\* xref:(.+)\\[(.+)]", NAVIGATION).stream()
                    .map(page -> readmeLink(page.group(2), page.group(1))),
                find("(?m)^\\* (?!xref:)(.+)\\R\\*\\* xref:(.+)\\[", NAVIGATION).stream()
                    .map(section -> readmeLink(section.group(1), section.group(2))))
            .toList();

    assertThat(links).hasSameSizeAs(find("(?m)^\\* ", NAVIGATION));
    assertThat(ROOT.resolve("README.md")).content().contains(links);
  }

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "CONTRIBUTING.md"})
  void eachRelativeLinkHasItsFile(String name) throws IOException {
    assertThat(find("]\\((?!http|#)([^)#]+)", ROOT.resolve(name)))
        .isNotEmpty()
        .allSatisfy(link -> assertThat(ROOT.resolve(link.group(1))).exists());
  }

  private static String readmeLink(String title, String page) {
    return "[%s](docs/modules/ROOT/pages/%s)".formatted(title, page);
  }

  private static List<MatchResult> find(String pattern, Path file) throws IOException {
    return Pattern.compile(pattern).matcher(Files.readString(file)).results().toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.list(PAGES)) {
      return files.toList();
    }
  }
}
