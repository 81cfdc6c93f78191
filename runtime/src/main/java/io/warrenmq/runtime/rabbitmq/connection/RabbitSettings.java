package io.warrenmq.runtime.rabbitmq.connection;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * What the RabbitMQ back end is told at its start.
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

  /** Whom to trust, and what to show them. The context is asked for at each connect. */
  public record Tls(Supplier<SSLContext> context, boolean verifyHostName) {}
}
