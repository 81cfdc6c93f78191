package io.warrenmq.faults;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import io.warrenmq.MessageState;
import io.warrenmq.Warren;
import io.warrenmq.harness.CommandLoop;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.List;

/** What a test can ask of the application. */
@Singleton
public class Commands {
  @Inject Warren warren;
  @Inject Senders senders;
  @Inject Inspection inspection;
  @Inject Rows rows;
  @Inject Traffic traffic;
  @Inject HeapFiller heap;
  @Inject SendLoops loops;
  @Inject SlowHandler slow;

  void start(@Observes StartupEvent event) throws SQLException {
    rows.create();
    CommandLoop.start(this::answer, Quarkus::asyncExit);
  }

  private Object answer(String command, List<String> arguments) throws Exception {
    return switch (command) {
      case "liveness" -> inspection.liveness();
      case "backlog" -> inspection.backlog();
      case "stored" -> inspection.stored(MessageState.valueOf(arguments.get(0)));
      case "send" -> warren.queue(arguments.get(0)).send(arguments.get(1)).await().indefinitely();
      case "rows" -> String.join(" ", rows.all());
      case "fill-heap" -> heap.fill(number(arguments, 0));
      case "traffic-unhandled" -> traffic.confirmedButUnhandled();
      case "loop-acked" -> loops.acked();
      case "loop-handled" -> loops.handled();
      default -> {
        run(command, arguments);
        yield "done";
      }
    };
  }

  private void run(String command, List<String> arguments) {
    switch (command) {
      case "steps" -> senders.start(arguments.stream().map(Step::parse).toList());
      case "traffic" -> traffic.send(number(arguments, 0));
      case "burst" -> loops.burst(number(arguments, 0), number(arguments, 1));
      case "start-slow-acks" -> loops.startSlowAcks(number(arguments, 0));
      case "end-slow-acks" -> loops.endSlowAcks();
      case "slow" -> slow.send(number(arguments, 0));
      case "release-slow" -> slow.release();
      default -> throw new IllegalArgumentException("No such command: " + command);
    }
  }

  private static int number(List<String> arguments, int index) {
    return Integer.parseInt(arguments.get(index));
  }
}
