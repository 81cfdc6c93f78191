package io.warrenmq.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * The payload of the seeded workload. It carries its own fault, so a restart keeps the schedule.
 */
record Job(String id, Fault fault, boolean isOutput) {
  /** Reads a payload at any stage of its way. */
  static Job of(Object payload) {
    if (payload instanceof Job job) {
      return job;
    }
    String text = payload instanceof byte[] bytes ? new String(bytes, UTF_8) : (String) payload;
    String[] fields = text.split("/", -1);
    return new Job(
        fields[0],
        new Fault(
            Fault.Site.valueOf(fields[1]),
            Fault.Effect.valueOf(fields[2]),
            Integer.parseInt(fields[3])),
        Boolean.parseBoolean(fields[4]));
  }

  /** The id of the job that the one with this id came of, or else this id. */
  static String origin(String id) {
    return id.split("\\.", -1)[0];
  }

  Job output() {
    return new Job(id, fault, true);
  }

  /** Its id is new on each call, since one attempt may roll back and the next commit. */
  Job followUp() {
    return new Job(id + "." + UUID.randomUUID(), fault, true);
  }

  String encode() {
    return "%s/%s/%s/%d/%b".formatted(id, fault.site(), fault.effect(), fault.times(), isOutput);
  }
}
