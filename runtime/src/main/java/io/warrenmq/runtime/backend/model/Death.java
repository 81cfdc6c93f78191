package io.warrenmq.runtime.backend.model;

/** Where, why and after how many attempts a dead letter died. */
public record Death(Destination origin, String reason, int attempts) {}
