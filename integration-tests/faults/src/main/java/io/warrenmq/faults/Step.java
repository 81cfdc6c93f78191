package io.warrenmq.faults;

/**
 * One send of the seeded workload.
 *
 * @param group empty for none
 * @param fillsPool whether the shared worker pool is filled first
 */
record Step(Route route, Mode mode, String group, boolean fillsPool, Job job) {
  /** The channel, by the kind of its handler. */
  enum Route {
    ORDERED,
    UNORDERED,
    POOLED,
    ASYNCHRONOUS,
    PROCESSOR,
    STREAM,
    TRANSACTIONAL,
    GROUPED,
    /** Its messages are delayed beyond the end of the test. */
    REMINDERS
  }

  /** How the message is sent. All but the first two insert a row in the same transaction. */
  enum Mode {
    CALLBACK,
    AWAIT,
    COMMIT,
    ROLL_BACK,
    /** Tries to commit once the application has begun to stop. */
    COMMIT_IN_STOP,
    STAY_OPEN
  }

  static Step parse(String text) {
    String[] fields = text.split(",", -1);
    return new Step(
        Route.valueOf(fields[0]),
        Mode.valueOf(fields[1]),
        fields[2],
        Boolean.parseBoolean(fields[3]),
        Job.of(fields[4]));
  }

  String encode() {
    return "%s,%s,%s,%b,%s".formatted(route, mode, group, fillsPool, job.encode());
  }
}
