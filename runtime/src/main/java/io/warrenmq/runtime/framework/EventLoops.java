package io.warrenmq.runtime.framework;

import io.netty.bootstrap.ServerBootstrap;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import org.jspecify.annotations.Nullable;

/** Vert.x's event loops, and contexts on them. */
public final class EventLoops {
  private EventLoops() {}

  /** A context on the next event loop in turn, whichever thread asks. */
  public static Context newContext(Vertx vertx, ClassLoader loader) {
    VertxInternal internal = (VertxInternal) vertx;
    return internal.createEventLoopContext(internal.getEventLoopGroup().next(), null, loader);
  }

  /** A context on the same event loop, with local data of its own. */
  public static Context isolate(Context context) {
    ContextInternal own = ((ContextInternal) context).duplicate();
    VertxContextSafetyToggle.setContextSafe(own, true);
    return own;
  }

  /** Makes the context current on this thread, and gives the one to pass to {@link #leave}. */
  public static @Nullable Context enter(Context context) {
    return ((ContextInternal) context).beginDispatch();
  }

  public static void leave(Context context, @Nullable Context previous) {
    ((ContextInternal) context).endDispatch((ContextInternal) previous);
  }

  /** A server that runs on Vert.x's event loops, with its transport. */
  public static ServerBootstrap serverOn(Vertx vertx) {
    VertxInternal internal = (VertxInternal) vertx;
    return new ServerBootstrap()
        .group(internal.getAcceptorEventLoopGroup(), internal.getEventLoopGroup())
        .channelFactory(internal.transport().serverChannelFactory(false));
  }
}
