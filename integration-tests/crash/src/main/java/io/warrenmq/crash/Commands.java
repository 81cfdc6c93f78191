package io.warrenmq.crash;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import io.warrenmq.harness.CommandLoop;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.util.List;

/** What a test can ask of the application. */
@ApplicationScoped
public class Commands {
  @Inject Steering steering;
  @Inject Load load;
  @Inject Churn churn;
  @Inject LargeMessages large;
  @Inject Instance<Orders> orders;

  void start(@Observes StartupEvent event) {
    CommandLoop.start(this::run, Quarkus::asyncExit);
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
