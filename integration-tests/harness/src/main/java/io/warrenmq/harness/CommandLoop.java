package io.warrenmq.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;

/** Runs each line of the application's input as a command, and replies once it is done. */
public final class CommandLoop {
  /** What the application does for a command. The result is the reply. */
  public interface Interpreter {
    Object run(String command, List<String> arguments) throws Exception;
  }

  private CommandLoop() {}

  /** {@code onEnd} runs when the input ends, which means that the test is gone. */
  public static void start(Interpreter interpreter, Runnable onEnd) {
    Thread reader =
        new Thread(
            () -> {
              new BufferedReader(new InputStreamReader(System.in, UTF_8))
                  .lines()
                  .forEach(line -> Report.event("reply", reply(interpreter, line)));
              onEnd.run();
            },
            "commands");
    reader.setDaemon(true);
    reader.start();
  }

  private static Object reply(Interpreter interpreter, String line) {
    List<String> words = List.of(line.split(" ", -1));
    try {
      return interpreter.run(words.get(0), words.subList(1, words.size()));
    } catch (Exception e) {
      return "failed " + e;
    }
  }
}
