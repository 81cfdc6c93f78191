package io.warrenmq.runtime.embedded;

/** The cases that a simulation has met, so that a test can check its coverage. */
enum Event {
  BURST,
  GRACEFUL_STOP,
  PROCESS_KILL,
  POWER_LOSS,
  FAILED_SYNC,
  CRASH_IN_RECOVERY,
  CRASH_IN_COMPACTION,
  CRASH_IN_BACKUP,
  CRASH_ON_A_FULL_DISK,
  ATTEMPT_SPENT_IN_ISOLATION,
  SEND_REFUSED_BY_A_FULL_DISK,
  ACK_ON_A_FULL_DISK,
  CLOCK_SET_BACK,
  BACKUP_RESTORED
}
