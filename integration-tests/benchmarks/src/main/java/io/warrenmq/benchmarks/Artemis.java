package io.warrenmq.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.warrenmq.OutgoingMetadata;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.jspecify.annotations.Nullable;

/**
 * Embedded ActiveMQ Artemis, reached in the same JVM by its core client: durable, synced, acked.
 */
final class Artemis implements Subject {
  /** Its journal buffer's time-outs, for many sends at once, for some and for one. */
  static final Duration PIPELINED = Duration.ofMillis(1);

  static final Duration A_FEW_AT_A_TIME = Duration.ofNanos(100_000);
  static final Duration ONE_AT_A_TIME = Duration.ofNanos(20_000);

  /**
   * Within the journal's buffer. Bodies of 1 MB go twice as fast there as in files of their own.
   */
  private static final int LARGE_MESSAGE_BYTES = 1_500_000;

  private static final String WORK = "work";

  private final ActiveMQServer server;
  private @Nullable Sender shared;
  private @Nullable ClientSession manyQueues;

  /** With large journal files made ahead, which is worth about a tenth more. */
  Artemis(Path directory, Duration bufferTimeout) throws Exception {
    this(
        directory,
        bufferTimeout,
        new ConfigurationImpl()
            .setJournalMinFiles(20)
            .setJournalFileSize(32 << 20)
            .setJournalBufferSize_NIO(2 << 20));
  }

  /** For timing its start, which making those files would slow. */
  static Artemis quickToStart(Path directory) throws Exception {
    return new Artemis(directory, PIPELINED, new ConfigurationImpl());
  }

  private Artemis(Path directory, Duration bufferTimeout, Configuration configuration)
      throws Exception {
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
        consume(startedSession(locator()), WORK, WORK + i, handler);
      }
      return new Sender().pipeTo(WORK);
    };
  }

  @Override
  public Route open(Way way, Consumer<byte[]> handler) throws Exception {
    String queue = way.name();
    ServerLocator locator = way == Way.FAIR ? locator().setConsumerWindowSize(0) : locator();
    consume(startedSession(locator), way == Way.TOPIC ? "shop.*.sold" : queue, queue, handler);
    Sender sender = shared();
    return new Route() {
      @Override
      public void send(byte[] body, OutgoingMetadata metadata, Runnable confirmed) {
        sender.send(metadata.getRoutingKey().orElse(queue), body, metadata, confirmed);
      }

      @Override
      public Pipe anotherSender() throws Exception {
        return new Sender().pipeTo(queue);
      }

      @Override
      public void setPaused(boolean paused) {
        if (paused) {
          server.locateQueue(queue).pause();
        } else {
          server.locateQueue(queue).resume();
        }
      }
    };
  }

  @Override
  public Pipe openForJson(Consumer<Order> handler) throws Exception {
    ObjectMapper mapper = new ObjectMapper();
    consume(
        startedSession(locator()),
        "json",
        "json",
        body -> orFail(() -> handler.accept(mapper.readValue(body, Order.class))));
    Pipe pipe = shared().pipeTo("json");
    return (body, delay, confirmed) ->
        orFail(() -> pipe.send(mapper.writeValueAsBytes(Order.sample()), delay, confirmed));
  }

  @Override
  public Pipe openQueue(String name, Consumer<byte[]> handler) throws Exception {
    manyQueues = manyQueues == null ? startedSession(locator()) : manyQueues;
    consume(manyQueues, name, name, handler);
    return shared().pipeTo(name);
  }

  long stored() {
    return server.locateQueue(WORK + 0).getMessageCount();
  }

  void stop() throws Exception {
    server.stop();
  }

  private void consume(
      ClientSession session, String address, String queue, Consumer<byte[]> handler)
      throws Exception {
    server.createQueue(
        QueueConfiguration.of(queue)
            .setAddress(address)
            .setRoutingType(RoutingType.MULTICAST)
            .setDurable(true));
    session
        .createConsumer(queue)
        .setMessageHandler(
            message -> {
              byte[] body = new byte[message.getBodySize()];
              message.getBodyBuffer().readBytes(body);
              handler.accept(body);

              orFail(message::acknowledge);
            });
  }

  private Sender shared() throws Exception {
    shared = shared == null ? new Sender() : shared;
    return shared;
  }

  private static ServerLocator locator() throws Exception {
    return ActiveMQClient.createServerLocator("vm://0").setBlockOnAcknowledge(false);
  }

  private static ClientSession startedSession(ServerLocator locator) throws Exception {
    // Acks go in the client's default batches, but for a consumer that takes one at a time.
    int ackBatchBytes = locator.getConsumerWindowSize() == 0 ? 0 : locator.getAckBatchSize();
    return locator.createSessionFactory().createSession(true, true, ackBatchBytes).start();
  }

  private interface Action {
    void run() throws Exception;
  }

  private static void orFail(Action action) {
    try {
      action.run();
    } catch (Exception e) {
      Pipe.failTrial(e);
    }
  }

  private static final class Sender {
    private final ClientSession pipelining =
        startedSession(
            locator()
                .setBlockOnDurableSend(false)
                .setConfirmationWindowSize(4 << 20)
                .setMinLargeMessageSize(LARGE_MESSAGE_BYTES)
                .setProducerWindowSize(-1));
    private final ClientSession blocking = startedSession(locator().setBlockOnDurableSend(true));
    private final ClientProducer pipelined = pipelining.createProducer();
    private final ClientProducer awaited = blocking.createProducer();

    Sender() throws Exception {}

    Pipe pipeTo(String address) {
      return new Pipe() {
        @Override
        public void send(byte[] body, Duration delay, Runnable confirmed) {
          Sender.this.send(address, body, Pipe.metadataOf(delay), confirmed);
        }

        @Override
        public void sendAndAwait(byte[] body) {
          orFail(
              () -> awaited.send(address, blocking.createMessage(true).writeBodyBufferBytes(body)));
        }
      };
    }

    void send(String address, byte[] body, OutgoingMetadata metadata, Runnable confirmed) {
      ClientMessage message = pipelining.createMessage(true).writeBodyBufferBytes(body);
      metadata.getHeaders().forEach(message::putObjectProperty);
      metadata
          .getKey()
          .ifPresent(key -> message.putStringProperty(Message.HDR_DUPLICATE_DETECTION_ID, key));
      metadata.getGroup().ifPresent(message::setGroupID);
      metadata.getTtl().ifPresent(ttl -> message.setExpiration(fromNow(ttl)));
      metadata
          .getDelay()
          .ifPresent(
              delay ->
                  message.putLongProperty(Message.HDR_SCHEDULED_DELIVERY_TIME, fromNow(delay)));
      message.setPriority((byte) metadata.getPriority());
      orFail(() -> pipelined.send(SimpleString.of(address), message, stored -> confirmed.run()));
    }

    private static long fromNow(Duration duration) {
      return Instant.now().plus(duration).toEpochMilli();
    }
  }
}
