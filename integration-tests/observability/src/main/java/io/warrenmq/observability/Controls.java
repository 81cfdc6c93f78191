package io.warrenmq.observability;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Message;

/** What the tests can make the application do. A failure is answered with its class's name. */
@Singleton
public class Controls {
  private final Warren warren;
  private final Handlers handlers;
  private final Provider<Emitters> emitters;

  /** The routes are made before the channels are wired, so the emitters come later. */
  Controls(Warren warren, Handlers handlers, Provider<Emitters> emitters) {
    this.warren = warren;
    this.handlers = handlers;
    this.emitters = emitters;
  }

  @Singleton
  static class Emitters {
    private final Map<String, MutinyEmitter<String>> byChannel;

    Emitters(
        @Channel("orders") MutinyEmitter<String> orders,
        @Channel("later") MutinyEmitter<String> later,
        @Channel("raw") MutinyEmitter<String> raw,
        @Channel("unread") MutinyEmitter<String> unread) {
      byChannel = Map.of("orders", orders, "later", later, "raw", raw, "unread", unread);
    }
  }

  void routes(@Observes Router router) {
    add(
        router,
        "emit",
        call ->
            requireNonNull(emitters.get().byChannel.get(name(call)))
                .sendMessage(Message.of(payload(call)).addMetadata(metadata(call))));
    add(router, "send", call -> warren.queue(name(call)).send(payload(call), metadata(call)));
    add(router, "spread", call -> spread(name(call), call.request().getParam("queues")));
    add(router, "publish", call -> warren.exchange(name(call)).send(payload(call)));
    add(router, "delete", call -> warren.queue(name(call)).delete());
    add(
        router,
        "browse",
        call ->
            warren.queue(name(call)).browse(MessageState.READY).collect().asList().map(List::size));
    add(router, "let-go", call -> Uni.createFrom().voidItem().invoke(handlers::letGo));
  }

  /** Sends one message to each of so many new queues. */
  private Uni<Long> spread(String prefix, String queues) {
    return Multi.createFrom()
        .range(0, Integer.parseInt(queues))
        .onItem()
        .transformToUni(i -> warren.queue(prefix + i).send("x"))
        .merge()
        .collect()
        .with(Collectors.counting());
  }

  private static void add(Router router, String verb, Function<RoutingContext, Uni<?>> action) {
    router
        .post("/" + verb + "/:name")
        .handler(
            call ->
                action
                    .apply(call)
                    .subscribe()
                    .with(
                        result -> call.end(Objects.toString(result, "")),
                        failure -> call.end(failure.getClass().getSimpleName())));
  }

  private static String name(RoutingContext call) {
    return call.pathParam("name");
  }

  private static String payload(RoutingContext call) {
    return call.request()
        .getParam("payload", "")
        .repeat(Integer.parseInt(call.request().getParam("times", "1")));
  }

  private static OutgoingMetadata metadata(RoutingContext call) {
    OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
    call.queryParam("delay").forEach(delay -> metadata.withDelay(Duration.parse(delay)));
    call.queryParam("key").forEach(metadata::withKey);
    return metadata.build();
  }
}
