package io.warrenmq.runtime.rabbitmq.connection;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.Text;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The version that a RabbitMQ node gives in its greeting, and what follows from it. */
public record ServerVersion(String text, int major, int minor) {
  private static final Pattern FORM = Pattern.compile("([0-9]{1,4})\\.([0-9]{1,4})");

  /** Empty for another product, or a build with no number. */
  public static Optional<ServerVersion> of(Connection connection) {
    Map<String, Object> server = connection.getServerProperties();
    String text = String.valueOf(server.get("version"));
    Matcher parts = FORM.matcher(text);
    return String.valueOf(server.get("product")).contains("RabbitMQ") && parts.lookingAt()
        ? Optional.of(
            new ServerVersion(
                text, Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))))
        : Optional.empty();
  }

  /** Before 4.0 a delivery limit of -1 is not "none": every returned message is dead-lettered. */
  void checkSupported(NodeUri endpoint) {
    if (major < 4) {
      throw new WarrenException(
          "RabbitMQ at %s has the version %s, and Warren needs 4.0 or later. Upgrade RabbitMQ"
              .formatted(endpoint, Text.oneLine(text)));
    }
  }

  /** From 4.3 on a quorum queue has 32 strict priorities. Before, it has only normal and high. */
  public boolean hasStrictPriorities() {
    return major > 4 || (major == 4 && minor >= 3);
  }
}
