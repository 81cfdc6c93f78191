package io.warrenmq.deployment.resp;

import static io.warrenmq.deployment.resp.Client.NIL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.MessageState;
import io.warrenmq.deployment.support.Inbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommandsTest extends RespApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      listening(
          """
          queues.strict.max-attempts=1
          queues.short.max-length=1
          mp.messaging.incoming.orders.exchange.name=shop
          mp.messaging.incoming.orders.routing-keys=order.*
          """,
          Shop.class,
          Order.class);

  public record Order(int number) {}

  @ApplicationScoped
  public static class Shop {
    @Inject Inbox inbox;

    @Incoming("orders")
    void take(Order order, IncomingMetadata metadata) {
      inbox.accept("order " + order.number(), metadata);
    }
  }

  @Inject
  @Channel("parcels")
  MutinyEmitter<Order> parcels;

  private Client client;

  @BeforeEach
  void open() throws IOException {
    client = connect();
  }

  @Test
  void aMessageIsEnqueuedDequeuedAndAcked() throws IOException {
    String id = client.text("ENQUEUE cycle héllo");

    assertThat(id).matches("\\d{16}_\\d+");
    assertThat(client.call("QINFO cycle")).isEqualTo(List.of("1", "0", "1", "0"));
    assertThat(client.call("ACK cycle " + id)).isEqualTo("-ERR message not found or not delivered");
    assertThat(client.call("dequeue cycle")).isEqualTo(List.of(id, "héllo"));
    assertThat(client.call("QLEN cycle")).isEqualTo(":1");
    assertThat(client.call("QINFO cycle")).isEqualTo(List.of("0", "1", "1", "0"));
    assertThat(client.text("ACK other " + id)).startsWith("-ERR message not found");
    assertThat(connect().call("ACK cycle " + id)).isEqualTo("+OK");
    assertThat(client.text("ACK cycle " + id)).startsWith("-ERR message not found");
    assertThat(client.call("QINFO cycle")).isEqualTo(List.of("0", "0", "1", "1"));
    assertThat((List<?>) client.call("QUEUES")).anyMatch("cycle"::equals);
    assertThat(client.call("QDEL cycle")).isEqualTo("+OK");
    assertThat(client.call("QDEL cycle")).isEqualTo("-ERR queue not found");
  }

  @Test
  void anUnknownQueueIsEmptyAndStaysUnknown() throws IOException {
    long start = System.nanoTime();
    assertThat(client.call("DEQUEUE nowhere")).isEqualTo(NIL);
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(ofSeconds(1).toNanos());

    assertThat(client.call("DEQUEUE nowhere NoWait")).isEqualTo(NIL);
    assertThat(client.call("DEQUEUE nowhere COUNT 5 WAIT 0")).isEqualTo(List.of());
    assertThat(client.call("QLEN nowhere")).isEqualTo(":0");
    assertThat(client.call("QINFO nowhere")).isEqualTo(List.of("0", "0", "0", "0"));
    assertThat(client.call("NACK nowhere 1_1")).isEqualTo("-ERR message not found");
    assertThat(client.call("PAUSE nowhere")).isEqualTo("-ERR queue not found");
    assertThat((List<?>) client.call("QUEUES")).noneMatch("nowhere"::equals);
  }

  @Test
  void aNackPutsTheMessageBackInItsPlaceAsOftenAsAsked() throws IOException {
    String id = client.text("ENQUEUE nacks first");
    String waiting = client.text("ENQUEUE nacks second");

    for (int attempt = 0; attempt < 30; attempt++) {
      assertThat(client.call("DEQUEUE nacks NOWAIT")).isEqualTo(List.of(id, "first"));
      assertThat(client.call("NACK nacks " + id)).isEqualTo("+OK");
    }
    assertThat(client.call("NACK nacks " + waiting)).isEqualTo("+OK");
    assertThat(client.text("NACK nacks " + waiting + " DELAY 5")).contains("delay cannot apply");
    assertThat(client.call("NACK nacks nonsense")).isEqualTo("-ERR message not found");
  }

  @Test
  void aSendAndANackCanAskForADelay() throws IOException {
    String id = client.text("ENQUEUE delays x DELAY 5000");
    assertComesAfter("delays", 5000);
    assertThat(client.call("NACK delays " + id + " delay 60000")).isEqualTo("+OK");
    assertComesAfter("delays", 60_000);
  }

  @Test
  void aWorkerThatDiesLosesItsMessageToTheLeaseAndNoSooner() throws IOException {
    String id = client.text("ENQUEUE leases x");
    try (Client worker = connect()) {
      assertThat(worker.dequeue("leases")).isEqualTo("x");
    }

    assertComesAfter("leases", 30_000);
    assertThat(connect().call("ACK leases " + id)).isEqualTo("+OK");
  }

  @Test
  void aWorkerChoosesItsLeaseAndRenewsIt() throws IOException {
    String id = client.text("ENQUEUE touches x");
    client.dequeue("touches LEASE 2000");
    assertComesAfter("touches", 2000);

    assertThat(client.call("TOUCH touches " + id + " 90000")).isEqualTo("+OK");
    clock.advance(ofSeconds(89));
    assertThat(client.dequeue("touches NOWAIT")).isEqualTo(NIL);
    clock.advance(ofSeconds(1));
    assertThat(client.text("TOUCH touches " + id + " 1000")).startsWith("-ERR message not found");
  }

  private void assertComesAfter(String queue, long millis) throws IOException {
    clock.advance(ofMillis(millis - 1));
    assertThat(client.dequeue(queue + " NOWAIT")).isEqualTo(NIL);
    client.send("DEQUEUE " + queue + " WAIT 60000");
    awaitWaiters(queue, 1);
    clock.advance(ofMillis(1));
    assertThat(Client.body(client.read())).isEqualTo("x");
  }

  @Test
  void batchesComeByPriorityAndAreAckedTogether() throws IOException {
    String low = client.text("ENQUEUE batch low");
    String high = client.text("ENQUEUE batch high PRIORITY 9");
    client.text("ENQUEUE batch last");

    assertThat(client.call("DEQUEUE batch COUNT 2"))
        .isEqualTo(List.of(List.of(high, "high"), List.of(low, "low")));
    assertThat(client.call("ACK batch %s 1_1 %s".formatted(low, high))).isEqualTo(":2");
    assertThat(client.call("QLEN batch")).isEqualTo(":1");
  }

  @Test
  void aKeyRefusesADuplicateAndCancels() throws IOException {
    client.text("ENQUEUE keys x KEY order-1 DELAY 1000");

    assertThat(client.text("ENQUEUE keys y KEY order-1")).startsWith("-ERR").contains("order-1");
    assertThat(client.call("CANCEL keys order-1")).isEqualTo(":1");
    assertThat(client.call("CANCEL keys order-1")).isEqualTo(":0");
    assertThat(client.call("QLEN keys")).isEqualTo(":0");
  }

  @Test
  void anOperatorLooksAndSteers() throws IOException {
    String id = client.text("ENQUEUE strict poison");
    client.dequeue("strict");
    assertThat(client.call("PEEK strict in_flight")).isEqualTo(List.of(List.of(id, "poison")));
    client.call("NACK strict " + id);
    settle();

    assertThat(client.call("PEEK strict DEAD")).isEqualTo(List.of(List.of(id, "poison")));
    assertThat(client.call("PAUSE strict")).isEqualTo("+OK");
    assertThat(client.call("REDRIVE strict COUNT 5")).isEqualTo(":1");
    assertThat(client.dequeue("strict NOWAIT")).isEqualTo(NIL);
    assertThat(client.call("RESUME strict")).isEqualTo("+OK");
    assertThat(client.dequeue("strict NOWAIT")).isEqualTo("poison");

    client.write("ENQUEUE strict more\r\n".repeat(200));
    client.read(200);
    assertThat((List<?>) client.call("PEEK strict READY")).hasSize(10);
    assertThat((List<?>) client.call("PEEK strict READY COUNT 150")).hasSize(150);
    assertThat(client.call("PURGE strict ready")).isEqualTo(":200");
    assertThat(client.text("INFO").replace("\r\n", "\n"))
        .matches(
            """
            # nyx-queue
            version:\\S+
            ops_total:\\d{3,}
            connections:[1-9]\\d*
            total_enqueued:\\d{3,}
            total_acked:\\d+
            total_redelivered:\\d+
            ack_timeout:30

            # warren
            queues:[1-9]\\d*
            ready:0
            delayed:0
            in_flight:1
            dead:0
            """);
  }

  @Test
  void aFullQueueRefusesSendsAndStillDrains() throws IOException {
    client.text("ENQUEUE short a");

    assertThat(client.text("ENQUEUE short b")).startsWith("-ERR").contains("max-length");
    assertThat(client.dequeue("short")).isEqualTo("a");
  }

  @Test
  void whatExpiresInAQueueMadeOverRespIsKeptAsADeadLetter() throws IOException {
    client.text("ENQUEUE expiring first");
    done(warren.queue("expiring").send("late", with().withTtl(ofSeconds(1)).build()));
    clock.advance(ofSeconds(1));

    assertThat(bodies(warren.queue("expiring").browse(MessageState.DEAD))).containsExactly("late");
  }

  @Test
  void aHandlerGetsWhatAClientSendsWithTheSameId() throws IOException {
    String direct = client.text("ENQUEUE orders {\"number\":1}");
    String routed = client.text("PUBLISH shop order.paid {\"number\":2} DELAY 3000");
    settle();
    assertThat(inbox.payloads()).containsExactly("order 1");

    clock.advance(ofSeconds(3));
    assertThat(inbox.payloads()).containsExactly("order 1", "order 2");
    assertThat(inbox.seen()).map(seen -> seen.metadata().getId()).containsExactly(direct, routed);
    assertThat(client.text("PUBLISH shop refund x")).startsWith("-ERR No binding");
    assertThat(client.text("PUBLISH nothing key x")).startsWith("-ERR There is no exchange");
  }

  @Test
  void aClientGetsWhatAnEmitterSendsUnderTheChannelsPolicy() throws IOException {
    done(parcels.sendMessage(Message.of(new Order(7)).addMetadata(after(ofSeconds(2)))));
    assertThat(client.dequeue("parcels NOWAIT")).isEqualTo(NIL);
    clock.advance(ofSeconds(2));

    List<?> message = (List<?>) client.call("DEQUEUE parcels NOWAIT");
    assertThat(message.get(1)).isEqualTo("{\"number\":7}");
    client.call("NACK parcels " + message.get(0));
    assertThat(client.dequeue("parcels NOWAIT")).as("it backs off").isEqualTo(NIL);
    clock.advance(ofSeconds(2));
    assertThat(client.call("DEQUEUE parcels NOWAIT")).isEqualTo(message);
  }

  @Test
  void aBadCommandGetsItsReasonAndChangesNothing() throws IOException {
    String table =
        """
        enqueue q | wrong number of arguments for 'ENQUEUE' command
        ACK q | wrong number of arguments for 'ACK' command
        QLEN q r | wrong number of arguments for 'QLEN' command
        ENQUEUE q x DELAY | wrong number of arguments for 'ENQUEUE' command
        flush | unknown command 'flush'
        ENQUEUE q hello world | unknown option 'world'
        ENQUEUE q x DELAY 1 delay 2 | the option DELAY is given twice
        ENQUEUE q x DELAY 5s | DELAY is '5s'; it must be a whole number
        ENQUEUE q x DELAY 999999999999 | A delay of 11574 days is over the limit of 10 years
        ENQUEUE q x PRIORITY 10 | PRIORITY is 10; it must be from 0 to 9
        ENQUEUE  x | The queue name is empty; it takes 1 to 255 bytes of UTF-8
        DEQUEUE q NOWAIT WAIT 5 | WAIT and NOWAIT exclude each other
        DEQUEUE q LEASE 0 | LEASE is 0; it must be from 1 to 315619200000
        PURGE q all | the state must be READY, DELAYED, IN_FLIGHT or DEAD
        SELECT 1 | the database is 1; it must be from 0 to 0
        AUTH secret | no password is needed, since quarkus.warren.users has no user
        """;
    for (String row : table.lines().toList()) {
      String[] cells = row.split(" \\| ", -1);
      assertThat(client.call(cells[0])).isEqualTo("-ERR " + cells[1]);
    }
    client.write("ENQUEUE \"\\xff\" x\r\n");
    assertThat(client.read()).isEqualTo("-ERR the queue name is not UTF-8");
    assertThat((List<?>) client.call("QUEUES")).noneMatch("q"::equals);
  }

  @Test
  void aLineBreakInANameStaysText() throws IOException {
    String name = "a\r\n+OK";
    client.text("ENQUEUE " + name + " x KEY k");

    assertThat(client.text("ENQUEUE " + name + " x KEY k")).contains("a\\u000d\\u000a+OK");
    assertThat(client.call(name)).isEqualTo("-ERR unknown command 'a\\u000d\\u000a+OK'");
    assertThat((List<?>) client.call("QUEUES")).anyMatch(name::equals);
  }

  @Test
  void execRunsWhatMultiQueuedAndAnswersInOneArray() throws IOException {
    Client other = connect();
    assertThat(client.call("MULTI")).isEqualTo("+OK");
    for (String command :
        List.of(
            "ENQUEUE tx a", "ENQUEUE tx b DELAY soon", "ENQUEUE tx c", "QLEN tx", "DEQUEUE tx")) {
      assertThat(client.call(command)).isEqualTo("+QUEUED");
    }
    assertThat(client.call("MULTI")).isEqualTo("-ERR MULTI calls can not be nested");
    assertThat(other.call("QLEN tx")).isEqualTo(":0");

    client.write("EXEC\nDEQUEUE tx\n");

    List<?> replies = (List<?>) client.read();
    assertThat(replies).hasSize(5);
    assertThat(replies.get(1)).asString().startsWith("-ERR DELAY is 'soon'");
    assertThat(replies.get(3)).isEqualTo(":2");
    assertThat(replies.get(4)).isEqualTo(List.of(replies.get(0), "a"));
    assertThat(client.read()).isEqualTo(List.of(replies.get(2), "c"));
  }

  @Test
  void aDequeueInATransactionDoesNotWait() throws IOException {
    client.write("MULTI\nDEQUEUE tx-empty WAIT 600000\nEXEC\nMULTI\nEXEC\n");

    assertThat(client.read(5)).containsExactly("+OK", "+QUEUED", List.of(NIL), "+OK", List.of());
  }

  @Test
  void aTransactionThatIsDiscardedAbortedOrAbandonedStoresNothing() throws IOException {
    String aborted = "-EXECABORT Transaction discarded because of previous errors.";
    client.write("MULTI\nENQUEUE tx-none a\nDISCARD\nEXEC\nDISCARD\n");
    assertThat(client.read(5))
        .containsExactly(
            "+OK", "+QUEUED", "+OK", "-ERR EXEC without MULTI", "-ERR DISCARD without MULTI");
    client.write("MULTI\nENQUEUE tx-none b\nSET k v\nENQUEUE tx-none c\nEXEC\n");
    assertThat(client.read(5))
        .containsExactly("+OK", "+QUEUED", "-ERR unknown command 'SET'", "+QUEUED", aborted);
    Client leaving = connect();
    leaving.write("MULTI\nENQUEUE tx-none d\nQUIT\n");
    assertThat(leaving.rest()).isEqualTo("+OK\r\n+QUEUED\r\n+OK\r\n");

    assertThat(client.call("QLEN tx-none")).isEqualTo(":0");
  }

  @Test
  void aTransactionIsBoundedAndItsMemoryComesBack() throws IOException {
    String large = "ENQUEUE tx-large " + "x".repeat(10 << 20);
    client.call("MULTI");
    for (int i = 0; i < 4; i++) {
      assertThat(client.call(large)).isEqualTo("+QUEUED");
    }
    assertThat(client.text(large)).contains("may hold 50331648 bytes");
    assertThat(client.text("EXEC")).startsWith("-EXECABORT");

    client.call("MULTI");
    assertThat(client.call(large)).isEqualTo("+QUEUED");
    client.call("DISCARD");
    assertThat(client.call("QLEN tx-large")).isEqualTo(":0");
  }

  @Test
  void aTransactionRunsToItsEndAlthoughItsClientGoes() throws IOException {
    // The echoes fill the socket, so the last send has not started when the client resets.
    Client leaving = connect();
    leaving.write("MULTI\nENQUEUE tx-gone first\n");
    for (int i = 0; i < 24; i++) {
      leaving.send("ECHO " + "x".repeat(1 << 20));
    }
    leaving.write("ENQUEUE tx-gone last\nEXEC\n");
    eventually().until(() -> client.call("QLEN tx-gone").equals(":1"));
    leaving.socket.setSoLinger(true, 0);
    leaving.close();

    eventually().until(() -> client.call("QLEN tx-gone").equals(":2"));
  }
}
