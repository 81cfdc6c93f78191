package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.Connection;
import io.warrenmq.runtime.listener.Protocol;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** RESP with the commands of nyx-queue, and what all of its connections share. */
public final class RespProtocol implements Protocol {

  private static final String WAIT_SETTING = "quarkus.warren.resp.dequeue-wait";

  final ListenerApi api;
  final Duration dequeueWait;
  final int maxMessageBytes;
  final RequestParser.Bounds bounds;
  final UnsettledDeliveries deliveries = new UnsettledDeliveries();
  final LongAdder operations = new LongAdder();
  final LongAdder connections = new LongAdder();
  final Waiters waiters;
  final SendCommands sends;
  final SettleCommands settles;
  final AdminCommands admin;

  public RespProtocol(EmbeddedBackend broker, Duration dequeueWait, int maxMessageBytes) {
    if (dequeueWait.isNegative() || dequeueWait.compareTo(Limits.MAX_DELAY) > 0) {
      throw new ConfigurationException(
          "%s is '%s'; it must be from 0ms to 10 years".formatted(WAIT_SETTING, dequeueWait),
          Set.of(WAIT_SETTING));
    }
    this.dequeueWait = dequeueWait;
    this.maxMessageBytes = maxMessageBytes;
    api = broker.listenerApi();
    bounds = RequestParser.Bounds.forMessagesOf(maxMessageBytes);
    waiters = new Waiters(api);
    sends = new SendCommands(broker);
    settles = new SettleCommands(api, deliveries);
    admin = new AdminCommands(broker, operations, connections);
  }

  @Override
  public Session open(Connection connection) {
    connections.increment();
    connection.channel().closeFuture().addListener(closed -> connections.decrement());
    RespSession session = new RespSession(this, connection);
    connection.channel().pipeline().addLast(session);
    return session;
  }

  @Override
  public byte[] tooManyConnections() {
    return "-ERR max number of clients reached\r\n".getBytes(US_ASCII);
  }
}
