package io.warrenmq.runtime.embedded;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.Copy.Message;
import io.warrenmq.runtime.embedded.admin.BrokerAdministration;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Random operations of every kind, for one {@link Session}. */
final class Operations {
  /** With more copies than this, bulk operations become likelier. */
  private static final int CROWDED = 40;

  private final Session session;
  private final Handlers handlers;
  private final Model model;
  private final ModelAdministration modelAdmin;
  private final Workload workload;
  private final EmbeddedBackend broker;
  private final BrokerAdministration admin;
  private final Map<Model.Work, Transaction> transactions = new HashMap<>();
  private final List<Runnable> quick = new ArrayList<>();

  Operations(Session session, Handlers handlers) {
    this.session = session;
    this.handlers = handlers;
    model = session.model;
    modelAdmin = session.modelAdmin;
    workload = session.workload;
    broker = session.stepped.broker;
    admin = broker.administration();
    quick.addAll(Collections.nCopies(10, this::send));
    quick.addAll(Collections.nCopies(8, this::settle));
    quick.add(new ClientOperations(session)::declareOrBind);
    quick.addAll(
        List.of(
            this::cancel,
            this::reschedule,
            this::extendLease,
            this::pauseOrResume,
            this::beginOrEnd,
            this::subscribeOrLeave));
  }

  /** One that the broker carries out within its turn, so that the next may follow at once. */
  void anyQuickOne() {
    workload.any(quick).run();
  }

  private Model.Work anyWork() {
    return model.open.isEmpty() || workload.oneIn(2) ? null : workload.any(model.open);
  }

  private void send() {
    Destination to = workload.destination();
    Message message = workload.message();
    Model.Work work = anyWork();
    session.send(
        to,
        message,
        work,
        confirm -> {
          if (work == null) {
            broker.sender(to, WhenFull.FAIL).send(message.envelope(), confirm);
          } else {
            transactions.get(work).send(to, message.envelope(), confirm);
          }
        });
  }

  private void settle() {
    if (!model.attempts.isEmpty()) {
      String failure = "failure " + model.store.step;
      List<Outcome> outcomes =
          List.of(
              Outcome.RELEASE,
              new Outcome.Retry(failure, null),
              new Outcome.Retry(failure, workload.ticks(2)),
              new Outcome.Retry(failure, Duration.ZERO),
              new Outcome.Requeue(workload.ticks(2)),
              new Outcome.DeadLetter(DeathReason.REJECTED, failure));
      handlers.settle(
          workload.any(model.attempts), workload.oneIn(2) ? Outcome.ACK : workload.any(outcomes));
    }
  }

  private void extendLease() {
    if (!model.attempts.isEmpty()) {
      handlers.extendLease(workload.any(model.attempts), workload.ticks(12));
    }
  }

  private void cancel() {
    Destination at = workload.destination();
    String key = workload.key();
    Model.Work work = anyWork();
    session.begin("cancel", at, key, work);
    session.expect(
        work == null
            ? admin.cancel(at, key)
            : transactions.get(work).keys().orElseThrow().cancel(at, key),
        () -> model.cancel(at, key, work));
  }

  private void reschedule() {
    Destination at = workload.destination();
    String key = workload.key();
    long time = workload.instant();
    Instant due = Micros.toInstant(time);
    Model.Work work = anyWork();
    session.begin("reschedule", at, key, due, work);
    session.expect(
        work == null
            ? admin.reschedule(at, key, due)
            : transactions.get(work).keys().orElseThrow().reschedule(at, key, due),
        () -> model.reschedule(at, key, time, work));
  }

  private void pauseOrResume() {
    setPaused(workload.queue());
  }

  private void setPaused(Destination at) {
    boolean paused = workload.oneIn(4);
    session.begin(paused ? "pause" : "resume", at);
    session.expectDone(
        admin.setPaused(at, paused),
        () -> {
          model.require(at);
          model.store.define(at, paused);
        });
  }

  private void beginOrEnd() {
    Model.Work work = anyWork();
    if (work == null) {
      model.open.add(new Model.Work());
      transactions.put(model.open.get(model.open.size() - 1), broker.join());
    } else {
      boolean commit = !workload.oneIn(3);
      session.begin(commit ? "commit" : "rollback", work);
      Transaction transaction = transactions.remove(work);
      session.expectDone(
          commit ? transaction.commit() : transaction.rollback(), () -> model.end(work, commit));
    }
  }

  private void subscribeOrLeave() {
    if (workload.oneIn(2)) {
      handlers.subscribe(workload.queue());
    } else {
      handlers.unsubscribe(workload.queue());
    }
  }

  boolean isCrowded() {
    return model.store.copies.size() > CROWDED;
  }

  /** One that takes the broker many turns. */
  void anyBulkOperation() {
    Destination at =
        workload.oneIn(2) || model.store.copies.isEmpty()
            ? workload.destination()
            : workload.any(model.store.copies).at;
    if (!at.isQueue() || workload.oneIn(2)) {
      MessageState state = workload.any(List.of(MessageState.values()));
      session.begin("purge", at, state);
      session.expect(admin.purge(at, state), () -> modelAdmin.purge(at, state));
    } else if (workload.oneIn(2)) {
      Destination to = workload.queue();
      session.begin("move", at, to);
      session.expect(admin.move(at.name(), to.name()), () -> modelAdmin.move(at, to));
    } else {
      session.begin("delete", at);
      session.expectDone(admin.delete(at.name()), () -> modelAdmin.delete(at));
    }
  }

  /** One that depends on order, and so needs a model that has just been compared. */
  void anyOrderedOne(boolean clockIsBehind) {
    List<Copy> dead = model.store.select(copy -> copy.origin != null);
    Copy letter = dead.isEmpty() ? null : workload.any(dead);
    if (letter == null || workload.oneIn(3) || (clockIsBehind && !letter.origin.isQueue())) {
      setPaused(Destination.exchange(workload.any(List.of(ExchangeType.values())).name()));
    } else if (workload.oneIn(2)) {
      long most = workload.any(List.of(1L, 2L, Long.MAX_VALUE));
      session.begin("redrive", letter.origin, most);
      session.expect(
          admin.redrive(letter.origin, most),
          () -> modelAdmin.redrive(letter.origin, most, copy -> true));
    } else {
      session.begin("redrive", letter.origin, letter.message.name());
      session.expect(
          admin.redrive(letter.origin, workload.idOf(letter.message)),
          () -> modelAdmin.redrive(letter.origin, 1, copy -> copy.message.equals(letter.message)));
    }
  }
}
