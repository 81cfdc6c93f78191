package io.warrenmq.benchmarks;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;

/**
 * Embedded ActiveMQ Artemis, reached in the same JVM by its core client: durable, synced, acked.
 */
final class Artemis {
  /** Its best journal buffer time-outs, for many sends at once and for one. */
  static final Duration PIPELINED = Duration.ofMillis(1);

  static final Duration ONE_AT_A_TIME = Duration.ofNanos(20_000);

  private static final String ADDRESS = "work";

  private final ActiveMQServer server;

  Artemis(Path directory, Duration bufferTimeout) throws Exception {
    ConfigurationImpl configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setPersistenceEnabled(true)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setJournalType(JournalType.NIO)
        .setJournalDatasync(true)
        .setJournalSyncNonTransactional(true)
        .setJournalBufferTimeout_NIO((int) bufferTimeout.toNanos())
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("in-vm", "vm://0");
    server = ActiveMQServers.newActiveMQServer(configuration);
    server.start();
  }

  Pipe.Opener pipe(int subscribers) {
    return handler -> {
      for (int i = 0; i < subscribers; i++) {
        RoutingType type = subscribers == 1 ? RoutingType.ANYCAST : RoutingType.MULTICAST;
        server.createQueue(
            QueueConfiguration.of(ADDRESS + i)
                .setAddress(ADDRESS)
                .setRoutingType(type)
                .setDurable(true));
        ClientSession session = session(locator());
        session.createConsumer(ADDRESS + i).setMessageHandler(message -> handle(message, handler));
        session.start();
      }
      return new Producer();
    };
  }

  long stored() {
    return server.locateQueue(ADDRESS + 0).getMessageCount();
  }

  void stop() throws Exception {
    server.stop();
  }

  private static void handle(ClientMessage message, Consumer<byte[]> handler) {
    byte[] body = new byte[message.getBodySize()];
    message.getBodyBuffer().readBytes(body);
    handler.accept(body);
    try {
      message.acknowledge();
    } catch (ActiveMQException e) {
      Pipe.failTrial(e);
    }
  }

  private static ServerLocator locator() throws Exception {
    return ActiveMQClient.createServerLocator("vm://0").setBlockOnAcknowledge(false);
  }

  private static ClientSession session(ServerLocator locator) throws Exception {
    return locator.createSessionFactory().createSession(true, true, 0);
  }

  private static final class Producer implements Pipe {
    private final ClientSession pipelining =
        session(
            locator()
                .setBlockOnDurableSend(false)
                .setConfirmationWindowSize(4 << 20)
                .setProducerWindowSize(-1));
    private final ClientSession blocking = session(locator().setBlockOnDurableSend(true));
    private final ClientProducer pipelined = pipelining.createProducer(ADDRESS);
    private final ClientProducer awaited = blocking.createProducer(ADDRESS);

    Producer() throws Exception {}

    @Override
    public void send(byte[] body, Duration delay, Runnable confirmed) {
      ClientMessage message = pipelining.createMessage(true).writeBodyBufferBytes(body);
      if (!delay.isZero()) {
        message.putLongProperty(
            Message.HDR_SCHEDULED_DELIVERY_TIME, Instant.now().plus(delay).toEpochMilli());
      }
      try {
        pipelined.send(message, stored -> confirmed.run());
      } catch (ActiveMQException e) {
        Pipe.failTrial(e);
      }
    }

    @Override
    public void sendAndAwait(byte[] body) {
      try {
        awaited.send(blocking.createMessage(true).writeBodyBufferBytes(body));
      } catch (ActiveMQException e) {
        Pipe.failTrial(e);
      }
    }
  }
}
