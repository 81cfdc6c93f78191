package io.warrenmq.deployment;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warrenmq.runtime.channel.attributes.AttributeDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Makes the reference page from the model that Quarkus's annotation processor writes. */
class ReferencePageTest {
  private static final Path PAGE = Path.of("../docs/modules/ROOT/pages/reference.adoc");
  private static final String TEMPLATE =
      """
      // Made by ReferencePageTest from the config mappings' Javadoc and from AttributeDefinition.java.
      = Reference

      Every setting and channel attribute.
      xref:settings.adoc[Settings] says how to write them.
      Each key has the prefix `quarkus.warren.`, is optional, and is read at start-up unless it says otherwise.

      == Store and limits

      %s
      [#policy]
      == Queue policy

      Each key has the further prefix `queues.<name>.` for one queue, or `defaults.` for all.

      %s
      == Listeners

      %s
      == Back end

      %s
      [#attributes]
      == Channel attributes

      Each has the prefix `mp.messaging.incoming.<channel>.` or `mp.messaging.outgoing.<channel>.`, or `mp.messaging.connector.warren.` for all channels.

      [cols="2,1,2,4"]
      |===
      |Attribute |Side |Default |Meaning

      %s|===
      """;

  private record Setting(String key, String source, String row) {}

  @Test
  void thePageIsWhatTheSourceGives() throws IOException {
    List<Setting> settings = new ArrayList<>();
    read("runtime", settings);
    read("deployment", settings);
    String page =
        TEMPLATE.formatted(
            table(settings, it -> !it.source().matches(".*\\.(Queue|Listeners|Backend)Config.*")),
            table(settings, it -> it.key().startsWith("defaults.")),
            table(settings, it -> it.source().contains("ListenersConfig")),
            table(settings, it -> it.source().contains("BackendConfig")),
            AttributeDefinition.ALL.stream().map(ReferencePageTest::row).collect(joining()));
    if (Boolean.getBoolean("write-reference")) {
      Files.writeString(PAGE, page);
    }

    assertThat(PAGE)
        .as("the page, which this test writes anew when it is run with -Dwrite-reference")
        .hasContent(page);
  }

  private static void read(String module, List<Setting> settings) throws IOException {
    Path model = Path.of("..", module, "target/classes/META-INF/quarkus-config-doc");
    ObjectMapper json = new ObjectMapper();
    JsonNode javadoc = json.readTree(model.resolve("quarkus-config-javadoc.json").toFile());
    for (JsonNode item :
        json.readTree(model.resolve("quarkus-config-model.json").toFile())
            .findParents("sourceElementName")) {
      String source = item.get("sourceType").asText();
      String element = source + "." + item.get("sourceElementName").asText();
      String key = item.at("/path/property").asText().replace("quarkus.warren.", "");
      String meaning = javadoc.get("elements").get(element).get("description").asText();
      settings.add(new Setting(key, source, row(key, item, meaning)));
    }
  }

  private static String table(List<Setting> settings, Predicate<Setting> wanted) {
    return settings.stream()
        .filter(wanted)
        .map(Setting::row)
        .collect(
            joining("", "[cols=\"3,1,2,4\"]\n|===\n|Key |Type |Default |Meaning\n\n", "|===\n"));
  }

  private static String row(String key, JsonNode item, String javadoc) {
    String type = item.get("typeDescription").asText();
    String absent = item.path("defaultValue").asText();
    if (type.equals("Duration")) {
      absent = absent.toLowerCase(Locale.ROOT);
    }
    String meaning = javadoc.replaceAll("\\s+", " ").replaceAll("\\{@code ([^}]*)}", "`+$1+`");
    return "|`%s` |%s |%s |%s%s%s\n"
        .formatted(
            key.replaceFirst("^defaults\\.", "").replaceAll("\"(.*)\"", "<$1>"),
            item.path("list").asBoolean() ? "list" : nameOf(type),
            absent.isEmpty() || absent.contains(" ") ? absent : "`" + absent + "`",
            meaning,
            meaning.endsWith(".") ? "" : ".",
            item.get("phase").asText().equals("RUN_TIME") ? "" : " Read by the build.");
  }

  private static String nameOf(String type) {
    return switch (type) {
      case "MemorySize" -> "size";
      case "int", "long", "double" -> "number";
      case "boolean", "path", "Duration" -> type.toLowerCase(Locale.ROOT);
      default -> "text";
    };
  }

  private static String row(AttributeDefinition attribute) {
    String side = attribute.direction() == null ? "both" : attribute.direction().name();
    return "|`%s` |%s |%s |%s\n"
        .formatted(
            attribute.name(),
            side.toLowerCase(Locale.ROOT),
            attribute.absent(),
            attribute.meaning());
  }
}
