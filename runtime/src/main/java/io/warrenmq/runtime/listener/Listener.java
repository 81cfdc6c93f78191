package io.warrenmq.runtime.listener;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Vertx;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.framework.EventLoops;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Timers;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** One bound port, served by Quarkus's event loops. */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Listener.class);
  private static final Duration LINGER = Duration.ofSeconds(2);
  private static final long CHECK_MILLIS = 1000;

  /** A channel stops being writable above the high mark, until it is back at the low one. */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(64 << 10, 256 << 10);

  private final ListenerSettings settings;
  private final Protocol protocol;
  private final Semaphore permits;
  private final Map<Channel, Protocol.Session> sessions = new ConcurrentHashMap<>();
  private final AtomicBoolean warnedOfLimit = new AtomicBoolean();
  private final Wakeups wakeups = new Wakeups();
  private final ServerBootstrap bootstrap;

  /** Not the application's shared timers, since a check blocks while it binds the port. */
  private final Timers timers;

  private final Consumer<WarrenException> halt;
  private final InetSocketAddress address;
  private final Timers.Timer checkTimer;
  volatile Channel server;
  private volatile boolean closing;

  /** Returns once the port is bound. {@code halt} is told of a failure that needs a restart. */
  public Listener(
      ListenerSettings settings, Protocol protocol, Vertx vertx, Consumer<WarrenException> halt) {
    this.bootstrap = EventLoops.serverOn(vertx);
    this.halt = halt;
    this.settings = settings;
    this.protocol = protocol;
    permits = new Semaphore(settings.maxConnections);
    server = bind(settings.address);
    address = (InetSocketAddress) server.localAddress();
    timers = new Timers(new FatalError());
    checkTimer = timers.create(this::check);
    checkTimer.start(CHECK_MILLIS);
    LOG.infof(
        "Warren listens for %s on %s%s",
        settings,
        NetUtil.toSocketAddressString(settings.address.getHostString(), port()),
        settings.tls == null ? "" : " with TLS");
  }

  private Channel bind(InetSocketAddress to) {
    ChannelFuture bound =
        bootstrap
            .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(to)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new WarrenException(
          "Cannot listen for %s on %s (%s). Check %s and %s"
              .formatted(
                  settings,
                  NetUtil.toSocketAddressString(to),
                  bound.cause().getMessage(),
                  settings.key("host"),
                  settings.key("port")),
          bound.cause());
    }
    return bound.channel();
  }

  public int port() {
    return address.getPort();
  }

  /** After an {@link Error}, Netty may silently close the port or end an event loop. */
  private void check() {
    if (closing) {
      return;
    }
    checkTimer.start(CHECK_MILLIS);
    wakeups.retry();
    try {
      requireRunning(bootstrap.config().group());
      requireRunning(bootstrap.config().childGroup());
      if (!server.isOpen()) {
        server = bind(address);
        if (closing) {
          var unused = server.close();
          return;
        }
        LOG.warnf(
            "A failure closed the port of the %s listener, which is now open again", settings);
      }
    } catch (WarrenException fatal) {
      halt.accept(fatal);
      timers.close();
    } catch (RuntimeException | Error e) {
      LOG.error("A check of a listener failed", e);
    }
  }

  private void requireRunning(EventLoopGroup loops) {
    for (EventExecutor loop : loops) {
      if (loop.isShuttingDown()) {
        throw new WarrenException("An event loop of the %s listener has ended".formatted(settings));
      }
    }
  }

  private void accept(Channel channel) {
    if (!permits.tryAcquire()) {
      reject(channel);
      return;
    }
    channel
        .closeFuture()
        .addListener(
            closed -> {
              sessions.remove(channel);
              permits.release();
            });
    if (settings.tls != null) {
      channel.pipeline().addLast(settings.tls.newHandler());
    }
    Connection connection = new Connection(channel, settings, wakeups);
    Protocol.Session session = protocol.open(connection);
    channel.pipeline().addLast(connection);
    sessions.put(channel, session);
    if (closing) {
      session.stop();
    }
  }

  /** Under TLS no reason is sent, since the limit exists to bound the cost of handshakes. */
  private void reject(Channel channel) {
    if (!warnedOfLimit.getAndSet(true)) {
      LOG.warnf(
          "The %s listener refuses connections while it has %d, its %s",
          settings, settings.maxConnections, settings.key("max-connections"));
    }
    byte[] reason = settings.tls == null ? protocol.tooManyConnections() : new byte[0];
    channel.writeAndFlush(Unpooled.wrappedBuffer(reason)).addListener(ChannelFutureListener.CLOSE);
  }

  /** Closes the port, lets each connection finish its started commands, and closes it. */
  @Override
  public void close() {
    closing = true;
    timers.close();
    server.close().awaitUninterruptibly(LINGER.toMillis());
    sessions.forEach(
        (channel, session) -> wakeups.new Wakeup(channel.eventLoop(), session::stop).request());
    if (!awaitNoConnections()) {
      for (Channel channel : sessions.keySet()) {
        var unused = channel.close();
      }
      awaitNoConnections();
    }
  }

  private boolean awaitNoConnections() {
    try {
      return permits.tryAcquire(settings.maxConnections, LINGER.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
