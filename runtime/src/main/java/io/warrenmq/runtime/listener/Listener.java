package io.warrenmq.runtime.listener;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.util.NetUtil;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import io.warrenmq.WarrenException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** One bound port, served by Quarkus's event loops. */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Listener.class);
  private static final Duration LINGER = Duration.ofSeconds(2);

  /** A channel stops being writable above the high mark, until it is back at the low one. */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(64 << 10, 256 << 10);

  private final Endpoint endpoint;
  private final Protocol protocol;
  private final Semaphore places;
  private final Map<Channel, Protocol.Session> sessions = new ConcurrentHashMap<>();
  private final AtomicBoolean warnedOfLimit = new AtomicBoolean();
  private final Channel server;
  private volatile boolean closing;

  /** Returns once the port is bound. */
  public Listener(Endpoint endpoint, Protocol protocol, Vertx vertx) {
    this.endpoint = endpoint;
    this.protocol = protocol;
    places = new Semaphore(endpoint.maxConnections);
    server = bind((VertxInternal) vertx);
    LOG.infof(
        "Warren listens for %s on %s%s",
        endpoint,
        NetUtil.toSocketAddressString(endpoint.address.getHostString(), port()),
        endpoint.tls == null ? "" : " with TLS");
  }

  private Channel bind(VertxInternal vertx) {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(vertx.getAcceptorEventLoopGroup(), vertx.getEventLoopGroup())
            .channelFactory(vertx.transport().serverChannelFactory(false))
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
            .bind(endpoint.address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new WarrenException(
          "Cannot listen for %s on %s (%s). Check %s and %s"
              .formatted(
                  endpoint,
                  NetUtil.toSocketAddressString(endpoint.address),
                  bound.cause().getMessage(),
                  endpoint.key("host"),
                  endpoint.key("port")),
          bound.cause());
    }
    return bound.channel();
  }

  public int port() {
    return ((InetSocketAddress) server.localAddress()).getPort();
  }

  private void accept(Channel channel) {
    if (!places.tryAcquire()) {
      turnAway(channel);
      return;
    }
    channel
        .closeFuture()
        .addListener(
            closed -> {
              sessions.remove(channel);
              places.release();
            });
    if (endpoint.tls != null) {
      channel.pipeline().addLast(endpoint.tls.newHandler());
    }
    Protocol.Session session = protocol.open(new Connection(channel, endpoint));
    sessions.put(channel, session);
    if (closing) {
      session.stop();
    }
  }

  /** Under TLS it says nothing, since a handshake is the cost that the limit is there to bound. */
  private void turnAway(Channel channel) {
    if (!warnedOfLimit.getAndSet(true)) {
      LOG.warnf(
          "The %s listener refuses connections while it has %d, its %s",
          endpoint, endpoint.maxConnections, endpoint.key("max-connections"));
    }
    byte[] reason = endpoint.tls == null ? protocol.tooManyConnections() : new byte[0];
    channel.writeAndFlush(Unpooled.wrappedBuffer(reason)).addListener(ChannelFutureListener.CLOSE);
  }

  /** Frees the port, lets each connection answer what it has begun, and closes it. */
  @Override
  public void close() {
    closing = true;
    server.close().awaitUninterruptibly(LINGER.toMillis());
    sessions.forEach((channel, session) -> channel.eventLoop().execute(session::stop));
    if (!awaitNoConnections()) {
      for (Channel channel : sessions.keySet()) {
        var unused = channel.close();
      }
      awaitNoConnections();
    }
  }

  private boolean awaitNoConnections() {
    try {
      return places.tryAcquire(endpoint.maxConnections, LINGER.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
