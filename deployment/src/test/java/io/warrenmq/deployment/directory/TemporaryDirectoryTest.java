package io.warrenmq.deployment.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.Warren;
import jakarta.inject.Inject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TemporaryDirectoryTest {
  private static final String LINE = "Warren keeps its messages in ";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withEmptyApplication()
          .setLogRecordPredicate(
              line ->
                  line.getMessage().startsWith(LINE)
                      || line.getMessage().startsWith("Unrecognized"))
          .overrideConfigKey("quarkus.warren.queues.dotted.name.ttl", "1h")
          .assertLogRecords(
              lines -> {
                assertThat(lines).hasSize(1);
                Path directory = Path.of(lines.get(0).getParameters()[0].toString());
                assertThat(directory).hasParentRaw(Path.of(System.getProperty("java.io.tmpdir")));
                assertThat(directory).doesNotExist();
              });

  @Inject Warren warren;

  @Test
  void aTestStartsOnAnEmptyStoreThatIsLoggedAndRemovedAfterwards() {
    assertThat(warren.queues().await().indefinitely()).isEmpty();
    warren.queue("tasks").send("left behind").await().indefinitely();
  }
}
