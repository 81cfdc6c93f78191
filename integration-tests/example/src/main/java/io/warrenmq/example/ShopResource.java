package io.warrenmq.example;

import io.smallrye.mutiny.Uni;
import io.warrenmq.QueueStats;
import io.warrenmq.Warren;
import io.warrenmq.example.Orders.Status;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.RestResponse;

/** Each answer comes only once the messages that it promises are on disk. */
@Path("/")
@Produces(MediaType.TEXT_PLAIN)
public class ShopResource {
  @Inject Warren warren;
  @Inject Orders orders;
  @Inject OrderTimeouts timeouts;
  @Inject OrderEvents events;
  @Inject Mailer mailer;
  @Inject Packers packers;

  @POST
  @Path("orders/{id: [\\w-]{1,40}}")
  public RestResponse<String> place(String id) {
    if (!orders.add(id)) {
      return RestResponse.status(RestResponse.Status.CONFLICT, "order " + id + " exists\n");
    }
    timeouts.start(id);
    events.publish(new OrderEvent(id, Status.PLACED));
    mailer.confirm(id);
    return RestResponse.ok("order " + id + " is PLACED\n");
  }

  @POST
  @Path("orders/{id: [\\w-]{1,40}}/payment")
  public RestResponse<String> pay(String id) {
    if (!orders.settle(id, Status.PAID)) {
      return RestResponse.status(RestResponse.Status.CONFLICT, "order " + id + " is not open\n");
    }
    timeouts.cancel(id);
    events.publish(new OrderEvent(id, Status.PAID));
    packers.request(id);
    return RestResponse.ok("order " + id + " is PAID\n");
  }

  @GET
  @Path("orders/{id: [\\w-]{1,40}}")
  public RestResponse<String> show(String id) {
    String history =
        orders.history(id).stream().map(line -> "  " + line + "\n").collect(Collectors.joining());
    return orders
        .status(id)
        .map(status -> RestResponse.ok("order " + id + " is " + status + "\n" + history))
        .orElseGet(
            () -> RestResponse.status(RestResponse.Status.NOT_FOUND, "no order " + id + "\n"));
  }

  @GET
  @Path("queues")
  @Produces(MediaType.APPLICATION_JSON)
  public Uni<List<QueueStats>> queues() {
    return warren.queues();
  }
}
