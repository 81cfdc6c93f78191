package io.warrenmq.it.rabbitmq;

import io.warrenmq.it.contract.BackendContract;
import io.warrenmq.it.contract.BackendDriver;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import io.warrenmq.runtime.rabbitmq.connection.NodeUri;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Drives back ends on the shared node. */
abstract class BackendFixture extends BackendDriver {
  final Cluster cluster = Cluster.shared();

  RabbitSettings settings(List<String> uris, Duration timeout) {
    return settings(uris, timeout, name -> policies.getOrDefault(name, QueuePolicy.DEFAULT));
  }

  static RabbitSettings settings(
      List<String> uris, Duration timeout, Function<String, QueuePolicy> policies) {
    return new RabbitSettings(
        NodeUri.parse(uris),
        null,
        timeout,
        "test",
        policies,
        BackendContract.MAX_MESSAGE_BYTES,
        32 << 20);
  }

  RabbitBackend open(RabbitSettings settings, Topology topology) {
    return declared(RabbitBackend.open(settings), topology);
  }

  RabbitBackend open(Topology topology) {
    return open(settings(cluster.uris(), Duration.ofSeconds(30)), topology);
  }

  RabbitBackend open() {
    return open(queues(queue));
  }

  List<String> transactionQueues() {
    return cluster
        .ctl("list_queues name")
        .lines()
        .filter(name -> name.startsWith("warren.transactions"))
        .toList();
  }
}
