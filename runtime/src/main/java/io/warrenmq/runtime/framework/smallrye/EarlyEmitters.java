package io.warrenmq.runtime.framework.smallrye;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.smallrye.reactive.messaging.ChannelRegistry;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.Text;
import jakarta.inject.Singleton;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Lets a bean inject an emitter before the channels are wired, as a REST filter does. The registry
 * holds a proxy until the real emitter replaces it, and the proxy forwards to that emitter.
 */
@Singleton
public class EarlyEmitters {
  /** Bounded, since an observer of the start may itself be waiting for the sender. */
  private static final long LONGEST_WAIT_SECONDS = 10;

  private final ChannelRegistry registry;
  private final CountDownLatch wired = new CountDownLatch(1);
  private volatile Set<String> openChannels = Set.of();
  private volatile @Nullable Thread wiringThread;

  EarlyEmitters(ChannelRegistry registry) {
    this.registry = registry;
  }

  <T> void registerProxy(String channel, Class<T> type) {
    if (type.isInterface()) {
      InvocationHandler forwarder =
          (proxy, method, arguments) -> forward(channel, type, proxy, method, arguments);
      Object proxy =
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, forwarder);
      registry.register(channel, type, type.cast(proxy));
    }
  }

  /** These channels can send now, and the calling thread goes on to wire the others. */
  void opened(Set<String> channels) {
    openChannels = channels;
    wiringThread = Thread.currentThread();
  }

  void wiringEnded() {
    wired.countDown();
  }

  private void awaitWiring(String channel) {
    Thread wiring = wiringThread;
    if (wiring != null
        && !wiring.equals(Thread.currentThread())
        && !openChannels.contains(channel)) {
      try {
        var unused = wired.await(LONGEST_WAIT_SECONDS, SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private @Nullable Object forward(
      String channel, Class<?> type, Object proxy, Method method, Object[] arguments)
      throws Throwable {
    if (method.getDeclaringClass().equals(Object.class)) {
      return switch (method.getName()) {
        case "equals" -> proxy == arguments[0];
        case "hashCode" -> System.identityHashCode(proxy);
        default -> "The emitter of " + Text.quote(channel);
      };
    }
    awaitWiring(channel);
    Object emitter = registry.getEmitter(channel, type);
    if (emitter == proxy) {
      throw new WarrenException(
          ("The emitter of %s was used before its channel was wired. Send from an observer of"
                  + " StartupEvent with the default priority, or later")
              .formatted(Text.quote(channel)));
    }
    try {
      return method.invoke(emitter, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
