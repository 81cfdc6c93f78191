package io.warrenmq.runtime.embedded.delivery;

import java.util.List;

/** Deliveries for the caller to claim, and how many ready messages are left. */
public record Polled(List<RemoteDelivery> deliveries, long left) {}
