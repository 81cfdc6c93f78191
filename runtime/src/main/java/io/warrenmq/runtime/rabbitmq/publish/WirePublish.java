package io.warrenmq.runtime.rabbitmq.publish;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.topology.DelayQueues;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import java.util.Map;
import java.util.Objects;

/** The AMQP publish that takes a message to its destination, a delay queue or a staging queue. */
record WirePublish(
    String exchange, String routingKey, boolean mandatory, BasicProperties properties) {

  static WirePublish of(
      PendingPublish publish, TopologyDeclarer declarer, boolean strictPriorities) {
    RabbitMessage message = publish.message;
    PublishTarget target = publish.target;
    Destination to = target.destination();
    String name = to.isQueue() ? declarer.serverName(to.name()) : to.name();
    Map<String, Object> headers =
        StateHeaders.headers(message, declarer.isOfType(to, ExchangeType.HEADERS));
    BasicProperties.Builder properties =
        message.properties().builder().deliveryMode(Envelopes.PERSISTENT);
    long now = message.dueMicros() == RabbitMessage.AT_ONCE ? 0 : RabbitMessage.nowMicros();
    Integer priority = message.properties().getPriority();
    if (publish.stagingQueue == null && message.dueMicros() <= now) {
      if (strictPriorities && priority != null) {
        properties.priority(StateHeaders.strictPriority(priority, headers));
      }
      // RabbitMQ would move an expired suspect to the relay's dead letters, and not to its queue's.
      boolean suspect = to.isQueue() && ServerNames.holdsSuspects(name);
      return new WirePublish(
          to.isQueue() ? "" : name,
          to.isQueue() ? name : Objects.toString(target.routingKey(), message.routingKey()),
          !target.optional(),
          properties
              .headers(headers.isEmpty() ? null : headers)
              .expiration(suspect ? null : StateHeaders.expiration(message.timeLeft(now)))
              .build());
    }
    // A waiting message carries its TTL and priority only in headers, from which
    // DueMessageRouter restores them. With a priority it would jump to the head of its delay
    // queue, and hold up messages that are due earlier.
    StateHeaders.address(headers, new Destination(to.kind(), name), target.optional(), priority);
    properties.expiration(null).priority(null);
    if (publish.stagingQueue != null) {
      return new WirePublish("", publish.stagingQueue, true, properties.headers(headers).build());
    }
    if (to.isQueue() && message.ttl() == null && priority == null) {
      headers.put(DelayQueues.EXIT_HEADER, name);
    }
    String level = DelayQueues.enter(message.dueMicros() - now, headers);
    return new WirePublish(level, message.routingKey(), true, properties.headers(headers).build());
  }
}
