package io.warrenmq.runtime.listener;

import io.netty.channel.Channel;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * Bounds the unsent output of all connections whose sockets are full. Each may hold a whole message
 * in direct memory, which the journal also needs. Any thread may call it.
 */
final class SlowClients {
  private static final Logger LOG = Logger.getLogger(Listener.class);

  private final long maxBytes;

  /** The one that has lagged longest comes first. */
  private final Map<Channel, Long> unsent = new LinkedHashMap<>();

  private long bytes;

  SlowClients(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Records the channel's unsent bytes. Over the bound, closes the longest-lagging channels. */
  synchronized void lags(Channel channel, long unsentBytes) {
    Long before = unsent.put(channel, unsentBytes);
    bytes += unsentBytes - (before == null ? 0 : before);
    while (bytes > maxBytes && unsent.size() > 1) {
      Channel longest = unsent.keySet().iterator().next();
      forget(longest);
      LOG.warnf(
          "Closing the connection from %s, which does not read: all clients together may leave %d bytes unread",
          longest.remoteAddress(), maxBytes);
      var unused = longest.close();
    }
  }

  synchronized void forget(Channel channel) {
    Long before = unsent.remove(channel);
    bytes -= before == null ? 0 : before;
  }
}
