package io.warrenmq.benchmarks;

import io.warrenmq.OutgoingMetadata;
import java.util.function.Consumer;

/** A broker as the rows about single features use it. Each way is opened at most once. */
interface Subject {
  /** A queue that is read with a prefetch of 256, or of 1, or through a topic. */
  enum Way {
    PLAIN,
    FAIR,
    TOPIC
  }

  /** The topic's queue takes {@code shop.*.sold}. */
  Route open(Way way, Consumer<byte[]> handler) throws Exception;

  /** Sends a new {@link Order} whatever the body, and reads each back from JSON. */
  Pipe openForJson(Consumer<Order> handler) throws Exception;

  /** One of many queues, each with its own consumer. */
  Pipe openQueue(String name, Consumer<byte[]> handler) throws Exception;

  /** An open way. */
  interface Route {
    void send(byte[] body, OutgoingMetadata metadata, Runnable confirmed);

    /** For one more thread to await its sends on. */
    Pipe anotherSender() throws Exception;

    void setPaused(boolean paused);
  }
}
