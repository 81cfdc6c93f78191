package io.warrenmq.runtime.wiring;

import io.warrenmq.runtime.backend.model.Destination;

/** The outgoing side of a Warren channel. */
record Route(Destination destination, String defaultRoutingKey, boolean enabled) {}
