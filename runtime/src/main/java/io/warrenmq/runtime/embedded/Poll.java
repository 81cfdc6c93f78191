package io.warrenmq.runtime.embedded;

import io.warrenmq.BrokerFullException;
import java.util.ArrayList;
import java.util.List;

/** Takes ready messages for a caller that is no consumer and will not wait. */
final class Poll {
  private Poll() {}

  static void start(
      Engine engine, QueueState queue, int most, BrokerCalls.Answer<ListenerApi.Polled> answer) {
    queue.deliveries.consumers.noteUse();
    if (!queue.catchUp()) {
      engine.later(() -> start(engine, queue, most, answer));
      return;
    }
    if (!queue.deliveries.hasMemoryToPoll()) {
      answer.refuse(
          new BrokerFullException(
              "Unacked messages take all the memory that they may, so the "
                  + queue.address()
                  + " gives no more until some are settled"));
      return;
    }
    List<EmbeddedDelivery> reserved =
        queue.deliveries.poll(Math.min(most, BodyLoader.BATCH_ENTRIES));
    engine.loader.load(
        reserved.stream().mapToInt(delivery -> delivery.slot).toArray(),
        queue.deliveries::loaded,
        () -> {
          List<ListenerApi.RemoteDelivery> loaded = new ArrayList<>();
          boolean synced = true;
          for (EmbeddedDelivery delivery : reserved) {
            if (delivery.isReserved() && delivery.isLoaded()) {
              loaded.add(delivery);
              synced &= delivery.position < engine.journal.synced();
            }
          }
          ListenerApi.Polled polled =
              new ListenerApi.Polled(loaded, queue.ready.size() + queue.blocked.size());
          if (loaded.isEmpty() && !reserved.isEmpty()) {
            engine.later(() -> start(engine, queue, most, answer));
          } else if (synced) {
            answer.giveOnceWritten(polled);
          } else {
            answer.give(polled);
          }
        });
  }
}
