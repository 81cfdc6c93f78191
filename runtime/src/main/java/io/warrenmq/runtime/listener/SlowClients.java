package io.warrenmq.runtime.listener;

import io.netty.channel.Channel;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * The connections whose sockets take no more for now. Each may have a whole message left to send,
 * in the direct memory that the store needs too, so the sum is bounded. Any thread may call it.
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

  /** Past the bound, closes those that have lagged longest. */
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
