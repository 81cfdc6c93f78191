package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.RetryAfterException;
import jakarta.inject.Inject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * An application that knows nothing of its back end. It takes commands from its standard input,
 * prints what happens, and stops when the input ends.
 */
@QuarkusMain
public class Shop implements QuarkusApplication {
  private static final int LOAD_WINDOW = 16;

  record Order(String name, int failures, Instant due) {}

  private final MutinyEmitter<Order> orders;
  private volatile boolean loading;

  // The tests need a channel that stays in memory.
  @Inject
  @Channel("ticker")
  MutinyEmitter<String> tickerIn;

  @Inject
  @Channel("ticker")
  Multi<String> tickerOut;

  Shop(@Channel("orders") MutinyEmitter<Order> orders) {
    this.orders = orders;
  }

  @Incoming("orders")
  void handle(Order order, IncomingMetadata metadata) {
    if (order.name().equals("poison")) {
      Runtime.getRuntime().halt(9);
    }
    if (order.name().equals("large0")) {
      // Long enough for the rest of a backlog to be fetched.
      Uni.createFrom()
          .voidItem()
          .onItem()
          .delayIt()
          .by(Duration.ofSeconds(3))
          .await()
          .indefinitely();
    }
    if (order.name().startsWith("greedy") && metadata.getAttempt() == 1) {
      fillTheHeap();
    }
    if (Instant.now().isBefore(order.due())) {
      print("early", order.name());
    }
    if (metadata.getAttempt() <= order.failures()) {
      throw new RetryAfterException(Duration.ofMillis(700));
    }
    print("handled", order.name() + " " + metadata.getAttempt() + " " + metadata.getId());
  }

  private static void fillTheHeap() {
    List<long[]> hoard = new ArrayList<>();
    try {
      while (hoard.size() < Integer.MAX_VALUE) {
        hoard.add(new long[16]);
      }
    } finally {
      hoard.clear();
      print("exhausted", "");
    }
  }

  @Override
  public int run(String... arguments) throws IOException {
    print("ready", "");
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(this::obey);
    return 0;
  }

  private void obey(String command) {
    String[] words = command.split(" ", -1);
    switch (words[0]) {
      case "send" -> sendMany(words[1], Integer.parseInt(words[2]), Long.parseLong(words[3]));
      case "load" -> new Thread(() -> load(words[1])).start();
      case "rest" -> loading = false;
      case "send-in-transaction" -> sendInTransaction(Integer.parseInt(words[1]));
      case "die-in-transaction" ->
          QuarkusTransaction.requiringNew()
              .run(
                  () -> {
                    send(words[1], 0, 0).await().indefinitely();
                    Runtime.getRuntime().halt(9);
                  });
      default -> throw new IllegalArgumentException(command);
    }
  }

  private void sendMany(String prefix, int count, long delayMillis) {
    for (int i = 0; i < count; i++) {
      send(prefix + i, 0, delayMillis).subscribe().with(sent -> {});
    }
  }

  /** Orders of 1 KB, each named by its number. */
  private void sendInTransaction(int count) {
    QuarkusTransaction.requiringNew()
        .timeout(600)
        .run(
            () ->
                IntStream.range(0, count)
                    .forEach(
                        i ->
                            orders.sendAndForget(
                                new Order("%-1000d".formatted(i), 0, Instant.EPOCH))));
    print("committed", "");
  }

  /** About 300 orders a second. A third are delayed, and a fifth fail at first. */
  private void load(String prefix) {
    loading = true;
    Semaphore window = new Semaphore(LOAD_WINDOW);
    for (int i = 0; loading; i++) {
      window.acquireUninterruptibly();
      send(prefix + i, i % 5 == 0 ? 1 : 0, i % 3 == 0 ? i % 40 * 100 : 0)
          .subscribe()
          .with(sent -> window.release(), failure -> window.release());
      LockSupport.parkNanos(Duration.ofMillis(3).toNanos());
    }
    window.acquireUninterruptibly(LOAD_WINDOW);
    print("resting", "");
  }

  private Uni<Void> send(String name, int failures, long delayMillis) {
    Instant due = Instant.now().plusMillis(delayMillis);
    var metadata = OutgoingMetadata.builder().withDeliveryTime(due).build();
    return orders
        .sendMessage(Message.of(new Order(name, failures, due)).addMetadata(metadata))
        .invoke(() -> print("sent", name));
  }

  private static void print(String event, String details) {
    System.out.println("@" + event + " " + details);
  }
}
