package io.warrenmq.runtime.embedded;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.Copy.Message;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One life of the process: tells the broker and the model the same things, and compares what they
 * answer. A call does not wait for its answer, so many are under way at once.
 */
final class Session {
  /** The process has died, or the store has stopped as it must after a failed sync. */
  static final class Ended extends RuntimeException {
    private static final long serialVersionUID = 1;

    Ended() {
      super(null, null, false, false);
    }
  }

  private record Call(int step, CompletableFuture<?> answer, Runnable check) {}

  final SteppedBroker stepped;
  final Model model;
  final ModelAdministration modelAdmin;
  final Workload workload;
  final SimulatedDisk disk;

  private final long microsAStep;
  private final List<Call> calls = new ArrayList<>();
  private final Consumer<Supplier<String>> trace;

  Session(
      SteppedBroker stepped,
      Model model,
      Workload workload,
      SimulatedDisk disk,
      Consumer<Supplier<String>> trace) {
    this.stepped = stepped;
    this.model = model;
    modelAdmin = new ModelAdministration(model);
    this.workload = workload;
    this.disk = disk;
    this.trace = trace;
    // Slow steps make the broker hand every sync to its worker.
    microsAStep = workload.oneIn(2) ? 0 : 700;
    stepped.watcher = this::watch;
  }

  private void watch() {
    model.time.real += microsAStep;
    boolean faulted = disk.isDown() || disk.hasFailedASync();
    calls.removeIf(call -> call.answer().isDone() && (isAbandoned(call) || checked(call)));
    Optional<String> failure = stepped.broker.status().failure();
    if (disk.isDown() || (faulted && failure.isPresent())) {
      throw new Ended();
    }
    if (failure.isPresent() || stepped.broker.status().damageReports() > 0) {
      CompletableFuture<?> refused = stepped.admin.queues();
      throw new AssertionError(
          "The store has stopped, or reports damage, for no reason",
          refused.handle((value, cause) -> cause).getNow(null));
    }
  }

  private boolean isAbandoned(Call call) {
    return stepped.broker.status().failure().isPresent()
        && resultOf(call.answer()) == WarrenException.class;
  }

  private boolean checked(Call call) {
    call.check().run();
    model.store.aftermath.answered(call.step());
    return true;
  }

  /** The value, or the class of the refusal. */
  static Object resultOf(CompletableFuture<?> answer) {
    return answer.handle((value, refusal) -> refusal == null ? value : refusal.getClass()).join();
  }

  /** Starts the next step of the model. */
  void begin(Object... what) {
    int step = ++model.store.step;
    trace.accept(() -> step + " " + Arrays.toString(what));
  }

  /** Asks the model now, and compares once the broker has answered. */
  void expect(CompletableFuture<?> answer, Supplier<?> ofModel) {
    expect(answer, ofModel, Objects::equals);
  }

  void expectDone(CompletableFuture<?> answer, Runnable inModel) {
    expect(
        answer,
        () -> {
          inModel.run();
          return null;
        },
        (none, value) -> true);
  }

  void expect(CompletableFuture<?> answer, Supplier<?> ofModel, BiPredicate<Object, Object> agree) {
    Object expected = ask(ofModel);
    int step = model.store.step;
    Runnable check =
        () -> {
          Object actual = resultOf(answer);
          boolean refused = expected instanceof Class || actual instanceof Class;
          if (refused ? expected != actual : !agree.test(expected, actual)) {
            throw new AssertionError("Step " + step + " gave " + actual + " and not " + expected);
          }
        };
    calls.add(new Call(step, answer, check));
  }

  private static Object ask(Supplier<?> ofModel) {
    try {
      return ofModel.get();
    } catch (WarrenException refusal) {
      return refusal.getClass();
    }
  }

  void send(Destination to, Message message, Model.Work work, Consumer<Confirm> send) {
    OutgoingMetadata m = message.metadata();
    begin(
        "send",
        to,
        message.name(),
        work,
        m.getDelay(),
        m.getDeliveryTime(),
        m.getKey(),
        m.getOnDuplicate(),
        m.getGroup());
    expect(
        Client.confirmed(send),
        () -> model.send(to, message, work),
        (expected, id) -> {
          List<?> owners = (List<?>) expected;
          if (owners.contains(message)) {
            workload.noteId(message, id.toString());
          }
          if (owners.isEmpty()
              || owners.stream()
                  .anyMatch(owner -> id.toString().equals(workload.idOf((Message) owner)))) {
            return true;
          }
          // A standby may have been refused, so nobody has seen its id yet.
          List<?> unseen =
              owners.stream().filter(owner -> workload.idOf((Message) owner) == null).toList();
          if (unseen.size() == 1) {
            workload.noteId((Message) unseen.get(0), id.toString());
          }
          return !unseen.isEmpty();
        });
  }

  /** Returns once all that was asked so far is synced. */
  void awaitAnswers() {
    begin("sync");
    expect(stepped.admin.queues(), () -> null, (none, stats) -> true);
    if (!stepped.runUntil(calls::isEmpty)) {
      throw new AssertionError("Step " + calls.get(0).step() + " got no answer");
    }
  }

  /** Lets the broker finish all that it has to do, and compares it with the model. */
  void compare(long latestTime) {
    stepped.rest();
    awaitAnswers();
    stepped.rest();
    model.store.agreeWith(inspect(stepped, workload), latestTime);
    for (Object subject : model.store.definitions.keySet()) {
      if (subject instanceof Destination at && workload.oneIn(4)) {
        expect(stepped.admin.stats(at), () -> modelAdmin.stats(at));
      }
    }
    Destination at = workload.destination();
    MessageState state = workload.any(List.of(MessageState.values()));
    if (model.store.definitions.containsKey(at)) {
      same(
          state + " of the " + at,
          modelAdmin.browse(at, state).stream().map(this::view).toList(),
          stepped.browse(at, state).stream().map(Session::view).toList());
    }
    stepped.rest();
  }

  static StoreInspection inspect(SteppedBroker stepped, Workload workload) {
    return StoreInspection.of(
        stepped, body -> workload.identify(body.id().toString(), body.envelope()));
  }

  private List<Object> view(Copy copy) {
    Optional<Copy.Death> death = Optional.ofNullable(copy.death);
    return List.of(
        workload.idOf(copy.message),
        ByteBuffer.wrap(copy.message.envelope().body()),
        copy.message.metadata().getKey(),
        copy.attempts > 0 ? copy.attempts : death.map(Copy.Death::attempts).orElse(0),
        Micros.toInstant(copy.due),
        death.map(last -> last.reason().label()),
        Optional.ofNullable(copy.failure),
        death.map(last -> Micros.toInstant(last.at())));
  }

  private static List<Object> view(MessageView view) {
    return List.of(
        view.id(),
        ByteBuffer.wrap(view.body()),
        view.key(),
        view.attempts(),
        view.dueAt(),
        view.reason(),
        view.lastFailure(),
        view.diedAt());
  }

  static void same(String what, Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError("%s is%n%s%nand not%n%s".formatted(what, actual, expected));
    }
  }

  /** A graceful stop, which must keep all that was asked before it. */
  void close() {
    begin("stop");
    List.copyOf(model.consumed).forEach(model::unsubscribe);
    stepped.broker.close();
    same("The number of calls with no answer", 0, calls.size());
    model.store.aftermath.answered(model.store.step);
  }
}
