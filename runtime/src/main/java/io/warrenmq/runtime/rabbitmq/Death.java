package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.runtime.backend.Destination;

/** Where, why and after how many attempts a dead letter died. */
public record Death(Destination origin, String reason, int attempts) {}
