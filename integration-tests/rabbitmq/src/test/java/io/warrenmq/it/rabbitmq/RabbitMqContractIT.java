package io.warrenmq.it.rabbitmq;

import io.warrenmq.it.contract.BackendContract;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import java.time.Duration;
import java.util.function.Function;

class RabbitMqContractIT extends BackendContract {
  private final Cluster cluster = Cluster.shared();

  @Override
  protected Backend open(Function<String, QueuePolicy> policies) {
    return RabbitBackend.open(
        BackendFixture.settings(cluster.uris(), Duration.ofSeconds(30), policies));
  }

  /**
   * Warren records the reason in its own header, and RabbitMQ in another if it expired the message.
   */
  @Override
  protected String deathReason(Backend backend, String queue) {
    try (var other = cluster.connect()) {
      var headers = other.createChannel().basicGet(queue + ".dead", true).getProps().getHeaders();
      return headers
          .getOrDefault("x-warren-death-reason", headers.get("x-last-death-reason"))
          .toString();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
