package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.codec.DelayHeader;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.Protocol;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The AMQP listener, and what its connections share. */
public final class AmqpProtocol implements Protocol {
  final EmbeddedBackend broker;
  final ListenerApi api;
  final int maxMessageBytes;

  /** The header that delays on every exchange. */
  final @Nullable DelayHeader delayHeader;

  /** The unconfirmed publishes of all connections, including closed ones. */
  final AtomicLong unconfirmedBytes = new AtomicLong();

  public AmqpProtocol(EmbeddedBackend broker, Optional<String> delayHeader, int maxMessageBytes) {
    this.broker = broker;
    this.maxMessageBytes = maxMessageBytes;
    api = broker.listenerApi();
    this.delayHeader = delayHeader.map(String::strip).map(DelayHeader::new).orElse(null);
    ExchangeMethods.declareStandard(api);
    // A store may hold quorum queues that were declared before there was a default limit.
    var unused = api.amendQueues(QueueDeclareParser::withDefaultLimit);
  }

  @Override
  public Session open(Connection connection) {
    AmqpConnection session = new AmqpConnection(this, connection);
    connection.channel().pipeline().addLast(session.socket);
    return session;
  }

  /** The protocol has no way to refuse a client before its handshake. */
  @Override
  public byte[] tooManyConnections() {
    return new byte[0];
  }
}
