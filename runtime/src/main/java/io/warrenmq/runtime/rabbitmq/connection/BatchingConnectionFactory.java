package io.warrenmq.runtime.rabbitmq.connection;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.WriteListener;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandler;
import com.rabbitmq.client.impl.SocketFrameHandlerFactory;
import io.warrenmq.runtime.support.Daemons;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The socket under one connection. It uses the client's {@code impl} package for what the API
 * lacks: writing many commands with one system call, closing a socket whose peer has stopped
 * reading, and skipping a message that the client cannot parse or hold.
 */
public final class BatchingConnectionFactory extends ConnectionFactory {
  private static final Logger LOG = Logger.getLogger(BatchingConnectionFactory.class);

  /** The most that any RabbitMQ can be set to accept, so that no message breaks the connection. */
  private static final int MAX_BODY_BYTES = (512 << 20) + 1;

  /** RabbitMQ adds headers to a message, and may then exceed the frame size that it agreed to. */
  private static final int FRAME_SLACK_BYTES = 1 << 20;

  private static final int CONNECT_MILLIS = 3_000;

  private final FatalError fatal;
  private volatile long maxBodyBytes;
  private volatile @Nullable Socket socket;
  private volatile @Nullable Frames frames;
  private @Nullable Thread batching;

  public interface Write {
    void run() throws IOException;
  }

  BatchingConnectionFactory(FatalError fatal) {
    this.fatal = fatal;
  }

  Connection connect(NodeUri endpoint, RabbitSettings settings, String name)
      throws IOException, TimeoutException, GeneralSecurityException {
    int timeoutMillis = Math.toIntExact(settings.timeout().toMillis());
    // The client holds a body twice while it joins the frames.
    maxBodyBytes = Math.max(settings.maxMessageBytes(), Runtime.getRuntime().maxMemory() / 4);
    setHost(endpoint.host());
    setPort(endpoint.port());
    setUsername(endpoint.user());
    setPassword(endpoint.password());
    setVirtualHost(endpoint.virtualHost());
    setConnectionTimeout(Math.min(CONNECT_MILLIS, timeoutMillis));
    setHandshakeTimeout(2 * timeoutMillis); // The client waits half of it for each of two steps.
    setChannelRpcTimeout(Math.max(30_000, timeoutMillis));
    setRequestedHeartbeat((int) Math.max(1, settings.timeout().toSeconds()));
    setMaxInboundMessageBodySize(MAX_BODY_BYTES);
    setAutomaticRecoveryEnabled(false);
    setThreadFactory(this::newClientThread);
    setExceptionHandler(new ClientFailures());
    if (endpoint.tls()) {
      RabbitSettings.Tls tls = settings.tls();
      useSslProtocol(
          tls == null ? SSLContext.getDefault() : tls.context().get(),
          tls == null || tls.verifyHostName());
    }
    return newConnection(new SameThread(), name);
  }

  private Thread newClientThread(Runnable task) {
    Thread thread = Daemons.named(Thread.currentThread().getName() + "-io").newThread(task);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> {
          fatal.record(error);
          abort();
        });
    return thread;
  }

  /**
   * Leaves what {@code write} sends in the buffer, until {@link #flush}. It must await no reply.
   */
  public void batch(Write write) throws IOException {
    batching = Thread.currentThread();
    try {
      write.run();
    } finally {
      batching = null;
    }
  }

  public void flush() throws IOException {
    requireNonNull(frames).flush(null);
  }

  /** Ends the connection at once, and with it any write that is stuck. Any thread may call it. */
  void abort() {
    Socket open = socket;
    try {
      if (open != null && !open.isClosed()) {
        open.setSoLinger(true, 0);
        open.close();
      }
    } catch (IOException e) {
      LOG.debug("A socket to RabbitMQ did not close cleanly", e);
    }
  }

  @Override
  protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
    return new SocketFrameHandlerFactory(
        getConnectionTimeout(), getSocketFactory(), getSocketConfigurator(), isSSL()) {
      @Override
      protected Socket createSocket(String connectionName) throws IOException {
        Socket made = super.createSocket(connectionName);
        socket = made;
        return made;
      }

      @Override
      public FrameHandler create(Socket connected) throws IOException {
        Frames made = new Frames(connected);
        frames = made;
        return made;
      }
    };
  }

  private final class Frames extends SocketFrameHandler {
    // A content header is the class (2 bytes), a weight (2), the body's size (8) and flags (2).
    private static final int FLAGS_OFFSET = 12;
    private static final int HAS_HEADERS = 0x20;

    /** How much of a body that is being skipped is still to come, by channel. */
    private final Map<Integer, Long> bytesToSkip = new HashMap<>();

    Frames(Socket connected) throws IOException {
      super(connected, null, AMQP.FRAME_MIN_SIZE);
    }

    @Override
    public void setFrameMax(int frameMax) {
      super.setFrameMax(frameMax == 0 ? 0 : frameMax + FRAME_SLACK_BYTES);
    }

    @Override
    public void flush(@Nullable WriteListener listener) throws IOException {
      if (!Thread.currentThread().equals(batching)) {
        super.flush(listener);
      }
    }

    @Override
    public @Nullable Frame readFrame() throws IOException {
      Frame frame = super.readFrame();
      while (frame != null && isSkipped(frame)) {
        frame = super.readFrame();
      }
      return frame != null && frame.getType() == AMQP.FRAME_HEADER ? readable(frame) : frame;
    }

    private boolean isSkipped(Frame frame) {
      Long left = bytesToSkip.isEmpty() ? null : bytesToSkip.get(frame.getChannel());
      if (left == null || frame.getType() != AMQP.FRAME_BODY) {
        return false;
      }
      skip(frame.getChannel(), left - frame.getPayload().length);
      return true;
    }

    private void skip(int channel, long bytes) {
      if (bytes > 0) {
        bytesToSkip.put(channel, bytes);
      } else {
        bytesToSkip.remove(channel);
      }
    }

    /** Replaces the header of an oversized or unparsable message by a placeholder. */
    private Frame readable(Frame header) throws IOException {
      byte[] payload = header.getPayload();
      long bodySize = ByteBuffer.wrap(payload).getLong(FLAGS_OFFSET - Long.BYTES);
      if (bodySize <= maxBodyBytes && isParsable(payload)) {
        return header;
      }
      skip(header.getChannel(), bodySize);
      return new Frame(AMQP.FRAME_HEADER, header.getChannel(), ContentHeaders.unreadable());
    }

    /** RabbitMQ passes on field types and depths on which the client would drop the connection. */
    private boolean isParsable(byte[] header) {
      try {
        if ((header[FLAGS_OFFSET] & HAS_HEADERS) != 0) {
          ContentHeaders.decode(header);
        }
        return true;
      } catch (IOException | RuntimeException e) {
        return false;
      }
    }
  }

  /**
   * Handles what is thrown on the thread that reads the socket, which the client would only log.
   */
  private final class ClientFailures extends ForgivingExceptionHandler {
    /** The client closes the connection, and its owner then reconnects. */
    @Override
    public void handleUnexpectedConnectionDriverException(Connection connection, Throwable cause) {
      if (cause instanceof Error) {
        fatal.record(cause);
      }
      LOG.debug("A connection to RabbitMQ failed", cause);
    }

    @Override
    public void handleConsumerException(
        Channel channel,
        Throwable cause,
        com.rabbitmq.client.Consumer consumer,
        String tag,
        String method) {
      callbackFailed(cause);
    }

    @Override
    public void handleConfirmListenerException(Channel channel, Throwable cause) {
      // The publishes that this confirm answered cannot be retried, so their senders would hang.
      fatal.record(cause);
    }

    @Override
    public void handleReturnListenerException(Channel channel, Throwable cause) {
      callbackFailed(cause);
    }

    @Override
    public void handleBlockedListenerException(Connection connection, Throwable cause) {
      callbackFailed(cause);
    }

    /** On a new connection RabbitMQ delivers again whatever the callback has dropped. */
    private void callbackFailed(Throwable cause) {
      if (cause instanceof Error) {
        fatal.record(cause);
      } else {
        abort();
        LOG.error("A callback failed on a connection to RabbitMQ, and Warren reconnects", cause);
      }
    }
  }

  /** Runs consumers on the thread that reads the socket. They only pass each message on. */
  private static final class SameThread extends ThreadPoolExecutor {
    SameThread() {
      super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>()); // The pool never gets a task.
    }

    @Override
    public void execute(Runnable task) {
      task.run();
    }
  }
}
