package io.warrenmq.runtime.rabbitmq.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import io.warrenmq.WarrenException;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One node of the cluster, and how to log in there. Its text never shows the password. */
public record NodeUri(
    boolean tls, String user, String password, String host, int port, String virtualHost) {

  // Not java.net.URI, whose errors quote the password and which has no host for "my_rabbit".
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)amqp(?<tls>s)?://(?:(?<user>[^:@/]+)(?::(?<password>[^@/]*))?@)?"
              + "(?<host>\\[[0-9a-f:.]+]|[\\w.-]+)(?::(?<port>[0-9]{1,5}))?(?:/(?<vhost>[^/?#@]*))?");
  private static final int MAX_PORT = 65_535;

  /** Reads the URIs of {@code quarkus.warren.rabbitmq.uris}. */
  public static List<NodeUri> parse(List<String> uris) {
    return IntStream.range(0, uris.size()).mapToObj(i -> parse(uris.get(i).strip(), i)).toList();
  }

  private static NodeUri parse(String uri, int index) {
    Matcher parts = FORM.matcher(uri);
    if (!parts.matches()) {
      throw malformed(index);
    }
    boolean tls = parts.group("tls") != null;
    try {
      int port = Integer.parseInt(part(parts, "port", tls ? "5671" : "5672"));
      if (port > MAX_PORT) {
        throw malformed(index);
      }
      return new NodeUri(
          tls,
          part(parts, "user", ConnectionFactory.DEFAULT_USER),
          part(
              parts, "password", parts.group("user") == null ? ConnectionFactory.DEFAULT_PASS : ""),
          parts.group("host"),
          port,
          part(parts, "vhost", ConnectionFactory.DEFAULT_VHOST));
    } catch (IllegalArgumentException mayQuoteThePassword) {
      throw malformed(index);
    }
  }

  private static String part(Matcher parts, String name, String fallback) {
    String raw = parts.group(name);
    return raw == null || raw.isEmpty()
        ? fallback
        : URLDecoder.decode(raw.replace("+", "%2B"), UTF_8);
  }

  private static WarrenException malformed(int index) {
    return new WarrenException(
        "Entry "
            + (index + 1)
            + " of quarkus.warren.rabbitmq.uris is not of the form"
            + " amqp[s]://user:password@host:port/vhost, with no query. In a user, password or"
            + " virtual host, write @ as %40, / as %2F, a comma as %2C and % as %25");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
