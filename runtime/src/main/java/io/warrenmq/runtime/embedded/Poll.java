package io.warrenmq.runtime.embedded;

import io.warrenmq.BrokerFullException;
import java.util.ArrayList;
import java.util.List;

/** Takes ready messages for a caller that is no consumer and will not wait. */
final class Poll {
  private Poll() {}

  static void start(
      Engine engine, QueueState queue, int most, BrokerCalls.Answer<ListenerApi.Polled> answer) {
    queue.feed.audience.noteUse();
    if (!queue.catchUp()) {
      engine.later(() -> start(engine, queue, most, answer));
      return;
    }
    if (!queue.feed.hasMemoryToPoll()) {
      answer.refuse(
          new BrokerFullException(
              "Unacked messages take all the memory that they may, so the "
                  + queue.address()
                  + " gives no more until some are settled"));
      return;
    }
    List<EmbeddedDelivery> offers = queue.feed.poll(Math.min(most, BodyLoader.BATCH_ENTRIES));
    engine.loader.load(
        offers.stream().mapToInt(offer -> offer.slot).toArray(),
        queue.feed::loaded,
        () -> {
          List<ListenerApi.RemoteDelivery> loaded = new ArrayList<>();
          boolean synced = true;
          for (EmbeddedDelivery offer : offers) {
            if (offer.isReserved() && offer.isLoaded()) {
              loaded.add(offer);
              synced &= offer.position < engine.journal.synced();
            }
          }
          ListenerApi.Polled polled =
              new ListenerApi.Polled(loaded, queue.ready.size() + queue.blocked.size());
          if (loaded.isEmpty() && !offers.isEmpty()) {
            engine.later(() -> start(engine, queue, most, answer));
          } else if (synced) {
            answer.giveOnceWritten(polled);
          } else {
            answer.give(polled);
          }
        });
  }
}
