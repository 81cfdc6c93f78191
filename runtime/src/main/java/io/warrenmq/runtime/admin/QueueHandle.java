package io.warrenmq.runtime.admin;

import io.smallrye.mutiny.Uni;
import io.warrenmq.Limits;
import io.warrenmq.WarrenQueue;
import io.warrenmq.runtime.backend.model.Destination;

final class QueueHandle extends DestinationHandle implements WarrenQueue {
  QueueHandle(String name, Services services) {
    super(Destination.queue(Limits.checkName("queue name", name)), services);
  }

  @Override
  public Uni<Long> moveTo(String queue) {
    return ask(() -> abilities().moves().move(name(), Limits.checkName("queue name", queue)));
  }

  @Override
  public Uni<Void> delete() {
    return ask(administration -> administration.delete(name()));
  }
}
