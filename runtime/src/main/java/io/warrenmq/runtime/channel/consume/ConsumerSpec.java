package io.warrenmq.runtime.channel.consume;

import java.lang.reflect.Type;

/**
 * One method or injected stream that reads a queue.
 *
 * @param owner names it in the log
 */
public record ConsumerSpec(
    String owner, String queue, int prefetch, Type payloadType, ChannelPause pause, Kind kind) {

  /** How the application takes the messages. */
  public enum Kind {
    /** One call a message, from an event loop. */
    HANDLER,
    /** One call a message and one at a time, so the consumer itself can live on a worker. */
    ORDERED_BLOCKING_HANDLER,
    /** A method that takes or returns a stream. It counts as busy while it holds a message. */
    STREAM_METHOD,
    INJECTED_STREAM
  }

  boolean runsOnWorker() {
    return kind == Kind.ORDERED_BLOCKING_HANDLER;
  }

  boolean isStreamMethod() {
    return kind == Kind.STREAM_METHOD;
  }
}
