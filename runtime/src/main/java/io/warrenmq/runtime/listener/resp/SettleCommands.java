package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.ListenerApi;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** {@code ACK}, {@code NACK} and {@code TOUCH}. */
final class SettleCommands {
  private static final Reply NOT_DELIVERED = Reply.error("message not found or not delivered");
  private static final Reply NOT_FOUND = Reply.error("message not found");
  private static final Reply NOT_DELAYED =
      Reply.error("message is waiting already, so the delay cannot apply");

  /** Stands for text that is not an id at all. */
  private static final MessageId NO_MESSAGE = new MessageId(-1, -1);

  private final ListenerApi api;
  private final UnsettledDeliveries deliveries;

  SettleCommands(ListenerApi api, UnsettledDeliveries deliveries) {
    this.api = api;
    this.deliveries = deliveries;
  }

  void ack(Request request, ReplyQueue replies) {
    String queue = request.queue();
    boolean several = request.wordsLeft() > 1;
    int acked = 0;
    do {
      acked += deliveries.settle(queue, id(request), Outcome.ACK) ? 1 : 0;
    } while (request.hasMore());
    replies.addOnceSynced(several ? Reply.integer(acked) : acked == 1 ? Reply.OK : NOT_DELIVERED);
  }

  void nack(Request request, ReplyQueue replies) {
    String queue = request.queue();
    MessageId id = id(request);
    Duration delay = delay(request);
    if (deliveries.settle(queue, id, new Outcome.Retry("A RESP client sent NACK", delay))) {
      replies.addOnceSynced(Reply.OK);
    } else {
      Reply ifWaiting = delay == null || delay.isZero() ? Reply.OK : NOT_DELAYED;
      replies.addAndWait(
          ReplyQueue.ifNoQueue(api.isWaiting(queue, id), false)
              .thenApply(waiting -> waiting ? ifWaiting : NOT_FOUND));
    }
  }

  private static @Nullable Duration delay(Request request) {
    Duration delay = null;
    while (request.hasMore()) {
      if (!request.option().equals("DELAY")) {
        throw request.unknown("option");
      }
      delay = request.delay();
    }
    return delay;
  }

  Reply touch(Request request) {
    String queue = request.queue();
    MessageId id = id(request);
    Duration lease = request.millis("the lease", 1);
    request.end();
    return deliveries.setLease(queue, id, lease) ? Reply.OK : NOT_DELIVERED;
  }

  private static MessageId id(Request request) {
    String text = new String(request.bytes(), ISO_8859_1);
    int gap = text.indexOf('_');
    try {
      return gap < 0
          ? NO_MESSAGE
          : new MessageId(
              Long.parseLong(text, 0, gap, 10), Long.parseLong(text, gap + 1, text.length(), 10));
    } catch (NumberFormatException e) {
      return NO_MESSAGE;
    }
  }
}
