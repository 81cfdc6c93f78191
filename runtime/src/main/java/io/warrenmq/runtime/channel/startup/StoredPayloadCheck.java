package io.warrenmq.runtime.channel.startup;

import io.warrenmq.Feature;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.HandlerSignature;
import io.warrenmq.runtime.channel.plan.IncomingSpec;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.support.FailureText;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Warns at start-up of stored messages that their handler cannot read, which would otherwise show
 * only as each falls due. It reads one page of each state, however long the queue is.
 */
public final class StoredPayloadCheck {
  private static final Logger LOG = Logger.getLogger("io.warrenmq.channels");

  private final Backend backend;
  private final PayloadCodec codec;

  public StoredPayloadCheck(Backend backend, PayloadCodec codec) {
    this.backend = backend;
    this.codec = codec;
  }

  public void reportUnreadable(ChannelPlan plan, DiscoveredEndpoints discovered) {
    if (!backend.supports(Feature.BROWSE)) {
      return;
    }
    for (var entry : plan.incoming().entrySet()) {
      IncomingSpec spec = entry.getValue();
      if (spec.enabled() && !spec.temporary()) {
        discovered.handlers(entry.getKey()).forEach(it -> check(spec.queueOf(it), it));
      }
    }
  }

  private void check(String queue, HandlerSignature handler) {
    Destination destination = Destination.queue(queue);
    QueueStats stats = TopologyStartup.await(backend.administration().stats(destination));
    long waiting = stats.ready() + stats.delayed();
    if (waiting == 0) {
      return;
    }
    PayloadCodec.Decoder decoder = codec.decoder(handler.payloadType());
    List<String> reasons = new ArrayList<>();
    int read = 0;
    for (MessageState state : List.of(MessageState.READY, MessageState.DELAYED)) {
      for (MessageView message :
          TopologyStartup.await(backend.abilities().browsing().browse(destination, state).next())) {
        read++;
        String contentType = message.contentType().orElse(null);
        try {
          decoder.decode(Envelope.of(message.body(), contentType, "", Envelope.NO_METADATA));
        } catch (IOException | RuntimeException | StackOverflowError unreadable) {
          reasons.add(FailureText.of(unreadable));
        }
      }
    }
    if (!reasons.isEmpty()) {
      LOG.warnf(
          "Queue %s has %d waiting, and %s cannot read %d of %s as %s. Each such message will be"
              + " dead-lettered when it is due. The first: %s",
          Text.quote(queue),
          waiting,
          handler.name(),
          reasons.size(),
          read < waiting ? "the first " + read : "them",
          handler.payloadType().getTypeName(),
          Text.oneLine(reasons.get(0)));
    }
  }
}
