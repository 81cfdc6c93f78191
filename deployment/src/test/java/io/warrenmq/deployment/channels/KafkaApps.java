package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;

/**
 * Applications with the Kafka connector, whose address is a port of the test's that never answers.
 */
final class KafkaApps {
  private KafkaApps() {}

  static QuarkusUnitTest besideKafka(String properties) {
    QuarkusUnitTest app =
        app(properties, jar -> jar.addClass(KafkaApps.class))
            .overrideConfigKey("quarkus.log.category.\"org.apache.kafka\".level", "OFF")
            .setForcedDependencies(
                List.of(
                    Dependency.of("io.quarkus", "quarkus-messaging-kafka", Version.getVersion())));
    return app.setBeforeAllCustomizer(() -> aimAtSilentPort(app));
  }

  private static void close(ServerSocket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void aimAtSilentPort(QuarkusUnitTest app) {
    try {
      ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
      app.overrideConfigKey(
          "kafka.bootstrap.servers",
          silent.getInetAddress().getHostAddress() + ":" + silent.getLocalPort());
      app.setAfterAllCustomizer(() -> close(silent));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
