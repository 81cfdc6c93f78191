package io.warrenmq.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.smallrye.mutiny.Uni;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** The {@code Warren} API as commands. */
@Singleton
public class Steering {
  @Inject Warren warren;

  Object run(String command, String name, List<String> arguments) {
    WarrenQueue queue = warren.queue(name);
    Uni<?> result =
        switch (command) {
          case "send" ->
              queue.send(arguments.get(0), metadata(arguments.subList(1, arguments.size())));
          case "cancel" -> queue.cancel(arguments.get(0));
          case "reschedule" ->
              queue.reschedule(
                  arguments.get(0), Instant.now().plus(Duration.parse(arguments.get(1))));
          case "pause" -> queue.pause();
          case "resume" -> queue.resume();
          case "stats" -> queue.stats().map(Steering::describe);
          case "browse" ->
              queue
                  .browse(MessageState.valueOf(arguments.get(0)))
                  .map(Steering::describe)
                  .collect()
                  .with(Collectors.joining("|"));
          default -> throw new IllegalArgumentException("No such command: " + command);
        };
    return String.valueOf(result.await().indefinitely());
  }

  String backup(Path directory) {
    warren.backup(directory).await().indefinitely();
    return "done";
  }

  /** Sends once every handler has stopped, as late as an application can. */
  @PreDestroy
  void sayFarewell() {
    warren.queue("farewells").send("farewell").subscribe().with(id -> {});
  }

  private static OutgoingMetadata metadata(List<String> options) {
    var metadata = OutgoingMetadata.builder();
    for (String option : options) {
      String value = option.substring(option.indexOf('=') + 1);
      switch (option.substring(0, option.indexOf('='))) {
        case "delay" -> metadata.withDelay(Duration.parse(value));
        case "key" -> metadata.withKey(value);
        case "replace" -> metadata.withKey(value, OnDuplicate.REPLACE);
        case "group" -> metadata.withGroup(value);
        case "priority" -> metadata.withPriority(Integer.parseInt(value));
        default -> throw new IllegalArgumentException("No such option: " + option);
      }
    }
    return metadata.build();
  }

  private static String describe(QueueStats stats) {
    return "ready=%d delayed=%d inFlight=%d dead=%d%s"
        .formatted(
            stats.ready(),
            stats.delayed(),
            stats.inFlight(),
            stats.dead(),
            stats.paused() ? " paused" : "");
  }

  private static String describe(MessageView message) {
    return String.join(
        " ",
        new String(message.body(), UTF_8),
        "id=" + message.id(),
        "key=" + message.key().orElse(""),
        "attempts=" + message.attempts(),
        "due=" + message.dueAt(),
        "reason=" + message.reason().orElse(""),
        "failure=" + message.lastFailure().orElse("").lines().findFirst().orElse(""));
  }
}
