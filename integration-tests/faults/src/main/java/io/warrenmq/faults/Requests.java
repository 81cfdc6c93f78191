package io.warrenmq.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Requests that run on the shared worker pool. */
@Path("/")
public class Requests {
  @Inject SlowHandler slow;
  @Inject Rows rows;

  @Inject
  @Channel("orders")
  MutinyEmitter<byte[]> orders;

  @GET
  @Path("blocked-handlers")
  public int blockedHandlers() {
    return slow.running();
  }

  @GET
  @Path("order/commit")
  @Transactional
  public String commit() {
    return order("committed");
  }

  /** Rolls back when the stop interrupts its thread. */
  @GET
  @Path("order/hang")
  @Transactional
  public void hang() {
    Report.event("open", order("rolled-back"));
    try {
      Threads.hang();
    } finally {
      Report.event("rolling-back", "");
    }
  }

  private String order(String id) {
    rows.insert(id);
    orders.sendAndAwait(id.getBytes(UTF_8));
    return id;
  }

  @Incoming("orders")
  void handle(byte[] id) {
    Report.event("order", new String(id, UTF_8));
  }
}
