package io.warrenmq.runtime.listener.resp;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The commands, each with the fewest arguments that it takes. */
enum RespCommand {
  AUTH(1),
  HELLO(0),
  QUIT(0),
  PING(0),
  ECHO(1),
  CLIENT(1),
  SELECT(1),
  COMMAND(0),
  MULTI(0),
  EXEC(0),
  DISCARD(0),
  ENQUEUE(2),
  PUBLISH(3),
  DEQUEUE(1),
  ACK(2),
  NACK(2),
  TOUCH(3),
  CANCEL(2),
  QUEUES(0),
  QLEN(1),
  QINFO(1),
  PEEK(2),
  REDRIVE(1),
  PURGE(2),
  PAUSE(1),
  RESUME(1),
  QDEL(1),
  INFO(0),
  /** Stands for any other word. */
  UNKNOWN(0);

  private static final Map<String, RespCommand> BY_NAME =
      Stream.of(values()).collect(Collectors.toMap(RespCommand::name, command -> command));

  private final int leastArguments;

  RespCommand(int leastArguments) {
    this.leastArguments = leastArguments;
  }

  /** Reads the request's first word. */
  static RespCommand of(Request request) {
    return BY_NAME.getOrDefault(request.keyword(), UNKNOWN);
  }

  /** Refuses a request that cannot run, as far as that shows before its arguments are read. */
  void check(Request request) {
    if (this == UNKNOWN) {
      throw request.unknown("command");
    }
    if (request.wordsLeft() < leastArguments) {
      throw request.wrongNumberOfArguments();
    }
  }
}
