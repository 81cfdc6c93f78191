package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A listener's client, whose queues, exchanges and bindings are stored beside the application's.
 */
final class ClientOperations {
  private static final List<Destination> EXCHANGES =
      List.of(Destination.exchange("client-1"), Destination.exchange("client-2"));
  private static final List<Destination> QUEUES =
      List.of(Destination.queue("client-1"), Destination.queue("client-2"));

  private final Session session;
  private final Workload workload;
  private final ModelStore store;
  private final ListenerApi listenerApi;

  ClientOperations(Session session) {
    this.session = session;
    workload = session.workload;
    store = session.model.store;
    listenerApi = session.stepped.broker.listenerApi();
  }

  private Destination any() {
    return workload.any(workload.oneIn(2) ? EXCHANGES : QUEUES);
  }

  void declareOrBind() {
    Destination source = workload.any(EXCHANGES);
    Destination target = any();
    StoredBinding binding =
        new StoredBinding(Binding.of(source.name(), target.name(), workload.key()), target.kind());
    if (!store.definitions.containsKey(source)) {
      declare(source);
    } else if (!store.definitions.containsKey(target)) {
      declare(target);
    } else if (store.definitions.containsKey(binding)) {
      session.begin("unbind", binding);
      session.expectDone(listenerApi.unbind(binding), () -> store.undefine(binding::equals));
    } else {
      session.begin("bind", binding);
      session.expectDone(listenerApi.bind(binding), () -> store.ensure(binding));
    }
  }

  private void declare(Destination at) {
    session.begin("declare", at);
    byte[] mark = {(byte) store.step};
    QueueOptions.Handling handling = new QueueOptions.Handling(Duration.ofHours(1), 1, 0, false);
    CompletableFuture<?> declared =
        at.isQueue()
            ? listenerApi.declareQueue(
                at.name(),
                new QueueOptions(
                    QueueOptions.Lifetime.DURABLE, handling, QueueOptions.Bounds.NONE, null, mark))
            : listenerApi.declareExchange(
                at.name(), ExchangeType.TOPIC, new ExchangeOptions(true, false, null, mark));
    session.expectDone(
        declared,
        () -> {
          store.ensure(at);
          store.ensure(new StoreInspection.Declaration(at, mark[0]));
        });
  }

  /** Takes the broker many turns. */
  void delete() {
    Destination at = any();
    if (store.definitions.containsKey(at)) {
      session.begin("delete", at);
      session.expectDone(
          at.isQueue()
              ? listenerApi.deleteQueue(at.name(), false, false)
              : listenerApi.deleteExchange(at.name(), false),
          () -> store.undefine(subject -> belongsTo(at, subject)));
    }
  }

  private static boolean belongsTo(Destination at, Object subject) {
    return at.equals(subject)
        || (subject instanceof StoreInspection.Declaration declaration
            && declaration.of().equals(at))
        || (subject instanceof StoredBinding binding
            && (binding.source().equals(at) || binding.target().equals(at)));
  }
}
