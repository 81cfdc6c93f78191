package io.warrenmq.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;

/** Runs each line of the input as a command, and replies once it is done. */
@ApplicationScoped
public class Commands {
  @Inject Steering steering;
  @Inject Load load;
  @Inject Churn churn;
  @Inject LargeMessages large;
  @Inject Instance<Orders> orders;

  void start(@Observes StartupEvent event) {
    Thread reader = new Thread(this::read, "commands");
    reader.setDaemon(true);
    reader.start();
  }

  private void read() {
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> Report.event("reply", reply(List.of(line.split(" ", -1)))));
    Quarkus.asyncExit(); // The test is gone.
  }

  private Object reply(List<String> words) {
    try {
      return run(words.get(0), words.subList(1, words.size()));
    } catch (RuntimeException | InterruptedException e) {
      return "failed " + e;
    }
  }

  private Object run(String command, List<String> arguments) throws InterruptedException {
    return switch (command) {
      case "load" -> load.send(number(arguments, 0), number(arguments, 1), number(arguments, 2));
      case "churn" -> churn.besideTimers(number(arguments, 0), number(arguments, 1));
      case "large" -> large.send(arguments.get(0), number(arguments, 1), number(arguments, 2));
      case "backup" -> steering.backup(Path.of(arguments.get(0)));
      case "fill" -> churn.untilRefused();
      case "order" -> orders.get().place(number(arguments, 0), arguments.get(1));
      default -> steering.run(command, arguments.get(0), arguments.subList(1, arguments.size()));
    };
  }

  private static int number(List<String> arguments, int index) {
    return Integer.parseInt(arguments.get(index));
  }
}
