package io.warrenmq.runtime.channel.plan;

import io.warrenmq.runtime.backend.model.Destination;

/** The outgoing side of a Warren channel. */
public record OutgoingSpec(Destination destination, String defaultRoutingKey, boolean enabled) {}
