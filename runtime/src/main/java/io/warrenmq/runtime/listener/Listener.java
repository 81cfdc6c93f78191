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

  /** A channel stops being writable above the high mark, until it is back at the low one. */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(64 << 10, 256 << 10);

  private final ListenerSettings settings;
  private final Protocol protocol;
  private final Semaphore permits;
  private final Map<Channel, Protocol.Session> sessions = new ConcurrentHashMap<>();
  private final AtomicBoolean warnedOfLimit = new AtomicBoolean();
  private final Wakeups wakeups = new Wakeups();
  private final ServerBootstrap bootstrap;
  private final Consumer<WarrenException> halt;
  private final InetSocketAddress address;
  private final Watchdog watchdog;
  volatile Channel server;
  private volatile boolean closing;

  /** Returns once the port is bound. {@code halt} hears of a fault that only a restart cures. */
  public Listener(
      ListenerSettings settings, Protocol protocol, Vertx vertx, Consumer<WarrenException> halt) {
    this.bootstrap = EventLoops.serverOn(vertx);
    this.halt = halt;
    this.settings = settings;
    this.protocol = protocol;
    permits = new Semaphore(settings.maxConnections);
    server = bind(settings.address);
    address = (InetSocketAddress) server.localAddress();
    watchdog = new Watchdog("warren-" + settings.name + "-watchdog", this::check);
    watchdog.start();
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

  /** After an {@link Error}, Netty closes a port or ends an event loop and tells nobody. */
  private void check() {
    if (closing) {
      return;
    }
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
      watchdog.close();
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
    Protocol.Session session = protocol.open(new Connection(channel, settings, wakeups));
    sessions.put(channel, session);
    if (closing) {
      session.stop();
    }
  }

  /** Under TLS it says nothing, since a handshake is the cost that the limit is there to bound. */
  private void reject(Channel channel) {
    if (!warnedOfLimit.getAndSet(true)) {
      LOG.warnf(
          "The %s listener refuses connections while it has %d, its %s",
          settings, settings.maxConnections, settings.key("max-connections"));
    }
    byte[] reason = settings.tls == null ? protocol.tooManyConnections() : new byte[0];
    channel.writeAndFlush(Unpooled.wrappedBuffer(reason)).addListener(ChannelFutureListener.CLOSE);
  }

  /** Frees the port, lets each connection answer what it has begun, and closes it. */
  @Override
  public void close() {
    closing = true;
    watchdog.close();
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
