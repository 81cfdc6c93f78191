package io.warrenmq.runtime.rabbitmq.topology;

import com.rabbitmq.client.Channel;
import io.warrenmq.Limits;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.support.Micros;
import java.io.IOException;
import java.util.Map;

/**
 * Delays on a stock RabbitMQ. Level n is a queue in which every message waits 2^n steps, so none is
 * held up by a longer wait. A message visits the levels of the set bits of its delay, highest
 * first, and has a header for each:
 *
 * <pre>
 * exchange n --header n--> queue n --expired--> exchange n-1 ... exchange "due" --> its queue
 *      '------------otherwise----------------------^                  '--otherwise--> the relay
 * </pre>
 */
public final class DelayQueues {
  /** Names the queue that RabbitMQ itself may route the message to once it is due. */
  public static final String EXIT_HEADER = "x-warren-exit";

  private static final String DUE = ServerNames.DELAY_PREFIX + "due";
  private static final String LEVEL_HEADER = "x-warren-level-";
  private static final long STEP_MILLIS = 50;
  private static final int LEVELS =
      Long.SIZE - Long.numberOfLeadingZeros(Limits.MAX_DELAY.toMillis() / STEP_MILLIS);

  private DelayQueues() {}

  /** Adds the headers for a delay, which is rounded up, and returns the exchange to publish to. */
  public static String enter(long delayMicros, Map<String, Object> headers) {
    long stepMicros = STEP_MILLIS * Micros.MILLISECOND;
    long steps = (delayMicros + stepMicros - 1) / stepMicros;
    int highest = -1;
    for (int level = 0; level < LEVELS; level++) {
      if ((steps >> level & 1) == 1) {
        headers.put(LEVEL_HEADER + level, true);
        highest = level;
      }
    }
    return name(highest);
  }

  /** From the bottom up, so that a level never leads to one that is missing. */
  static void declare(Channel channel) throws IOException {
    declareRelay(channel);
    channel.exchangeDeclare(
        DUE, "headers", true, false, Map.of("alternate-exchange", ServerNames.RELAY));
    for (int level = 0; level < LEVELS; level++) {
      String name = name(level);
      String below = name(level - 1);
      Map<String, Object> arguments = QuorumArguments.deadLetteringTo(below, null);
      arguments.put(QuorumArguments.TTL, STEP_MILLIS << level);
      Channels.declareDurable(channel, name, arguments);
      channel.exchangeDeclare(name, "headers", true, false, Map.of("alternate-exchange", below));
      channel.queueBind(name, name, "", matching(LEVEL_HEADER + level, true));
    }
  }

  public static void declareRelay(Channel channel) throws IOException {
    Channels.declareDurable(channel, ServerNames.RELAY_DEAD_LETTERS, QuorumArguments.quorum());
    Channels.declareDurable(channel, ServerNames.RELAY, QuorumArguments.ofInternalQueue());
    channel.exchangeDeclare(ServerNames.RELAY, "fanout", true);
    channel.queueBind(ServerNames.RELAY, ServerNames.RELAY, "");
  }

  /**
   * Lets due messages enter the queue directly. Not for a queue with a {@code max-length}, whose
   * refusals would stall every level.
   */
  static void addExit(Channel channel, String queue) throws IOException {
    channel.queueBind(queue, DUE, "", matching(EXIT_HEADER, queue));
  }

  private static Map<String, Object> matching(String header, Object value) {
    return Map.of("x-match", "all-with-x", header, value);
  }

  private static String name(int level) {
    return level < 0 ? DUE : ServerNames.DELAY_PREFIX + (STEP_MILLIS << level) + "ms";
  }
}
