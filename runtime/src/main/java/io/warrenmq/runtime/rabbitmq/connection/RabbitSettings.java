package io.warrenmq.runtime.rabbitmq.connection;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the RabbitMQ back end.
 *
 * @param tls for the endpoints that use TLS; the JDK's defaults if null
 * @param timeout how long the start, a send or another call waits for a RabbitMQ that is silent
 * @param clientName the name of the application, which all its instances share
 * @param policies the policy of each queue, by name. Any thread may call it.
 */
public record RabbitSettings(
    List<NodeUri> endpoints,
    @Nullable Tls tls,
    Duration timeout,
    String clientName,
    Function<String, QueuePolicy> policies,
    int maxMessageBytes,
    long maxUnconfirmedBytes) {

  /**
   * The context has the trust store and the client's key, and is fetched anew for each connection.
   */
  public record Tls(Supplier<SSLContext> context, boolean verifyHostName) {}
}
