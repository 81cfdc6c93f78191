package io.warrenmq;

import java.time.Duration;

/**
 * A queue's counts at one moment.
 *
 * @param dead this queue's messages in its dead-letter queue
 * @param oldestReadyAge how long the oldest ready message has been due; zero if there is none
 */
public record QueueStats(
    String name,
    long ready,
    long delayed,
    long inFlight,
    long dead,
    int consumers,
    Duration oldestReadyAge,
    boolean paused) {}
