package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Serves, round-robin, those of a connection's consumers that have work. */
final class ConsumerScheduler {
  private static final int MAX_CONSUMERS = 10_000;

  private final AmqpSocketHandler socket;
  private final ConcurrentLinkedQueue<AmqpConsumer> due = new ConcurrentLinkedQueue<>();
  private int consumers;
  private int stoppedSinceSweep;

  ConsumerScheduler(AmqpSocketHandler socket) {
    this.socket = socket;
  }

  void checkRoomForConsumer() {
    if (consumers >= MAX_CONSUMERS) {
      throw ReplyCode.NOT_ALLOWED.error("a connection may have %d consumers", MAX_CONSUMERS);
    }
  }

  void started() {
    consumers++;
  }

  /** Sweeps out stopped consumers, since {@link #send} removes none while the socket is full. */
  void stopped() {
    consumers--;
    if (++stoppedSinceSweep > consumers) {
      stoppedSinceSweep = 0;
      due.removeIf(consumer -> !consumer.isRunning());
    }
  }

  /** Any thread may call it. */
  void add(AmqpConsumer consumer) {
    due.add(consumer);
    socket.wake();
  }

  /** Serves each scheduled consumer once. One that is scheduled again waits for the next turn. */
  void send() {
    long before = socket.out.totalBytes();
    for (int left = due.size(); left > 0 && socket.isWritable(); left--) {
      due.remove().serve();
    }
    socket.countAsDelivered(socket.out.totalBytes() - before);
  }
}
