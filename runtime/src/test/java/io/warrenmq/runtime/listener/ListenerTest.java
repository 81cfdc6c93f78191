package io.warrenmq.runtime.listener;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An error, or a task that an event loop does not take, leaves nothing standing still. */
@Timeout(120)
class ListenerTest {
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final CompletableFuture<WarrenException> halted = new CompletableFuture<>();
  private final List<Listener> listeners = new ArrayList<>();

  /** Each input leads to a turn, which is {@code turn}. */
  private Listener listen(Consumer<Connection> turn, Consumer<WarrenException> halt) {
    Protocol protocol =
        new Protocol() {
          @Override
          public Session open(Connection connection) {
            connection.setTurn(() -> turn.accept(connection));
            connection
                .channel()
                .pipeline()
                .addLast(
                    new SimpleChannelInboundHandler<ByteBuf>() {
                      @Override
                      protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
                        connection.wake();
                      }
                    });
            connection.established();
            return connection::close;
          }

          @Override
          public byte[] tooManyConnections() {
            return new byte[0];
          }
        };
    ListenerSettings endpoint = ListenerSettingsTest.endpoint("port", "0", new Users(Map.of()));
    Listener listener = new Listener(endpoint, protocol, vertx, halt);
    listeners.add(listener);
    return listener;
  }

  private static void answer(Connection connection) {
    var unused = connection.channel().writeAndFlush(Unpooled.wrappedBuffer(new byte[] {42}));
  }

  /** The byte that the listener answers with, or -1 if it closes. */
  private static int ask(Listener listener) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), listener.port())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(1);
      return socket.getInputStream().read();
    }
  }

  @AfterEach
  void close() {
    listeners.forEach(Listener::close);
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  @Test
  void aTurnThatThrowsAnErrorClosesItsConnectionAndIsRepeatedUntilItEnds() throws Exception {
    CountDownLatch turns = new CountDownLatch(3);
    Listener listener =
        listen(
            connection -> {
              turns.countDown();
              if (turns.getCount() > 0) {
                throw new StackOverflowError("injected");
              }
            },
            halted::complete);

    assertThat(ask(listener)).isEqualTo(-1);
    assertThat(turns.await(60, SECONDS)).isTrue();
    assertThat(halted).isNotDone();
  }

  @Test
  void aTaskThatItsLoopDoesNotTakeIsSubmittedAgain() {
    AtomicInteger submissions = new AtomicInteger();
    AtomicInteger runs = new AtomicInteger();
    Executor loop =
        task -> {
          switch (submissions.incrementAndGet()) {
            case 1 -> throw new RejectedExecutionException();
            case 2 -> throw new OutOfMemoryError("injected");
            default -> task.run();
          }
        };
    Wakeups wakeups = new Wakeups();
    Wakeups.Wakeup wakeup = wakeups.new Wakeup(loop, runs::incrementAndGet);

    wakeup.request();
    wakeups.retry();
    assertThat(runs).hasValue(0);
    wakeups.retry();
    wakeups.retry();
    assertThat(runs).hasValue(1);
    wakeup.request();
    assertThat(runs).hasValue(2);
  }

  @Test
  void aPortThatHasClosedIsOpenedAgain() throws Exception {
    Listener listener = listen(ListenerTest::answer, halted::complete);

    // As Netty does when an accept throws anything but an IOException.
    listener.server.close().sync();

    while (true) {
      try {
        assertThat(ask(listener)).isEqualTo(42);
        return;
      } catch (SocketException refusedOrStillClosing) {
        Thread.sleep(50);
      }
    }
  }

  @Test
  void anEventLoopThatHasEndedFailsLivenessAndCallers(@TempDir Path directory) throws Exception {
    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      listen(
          ListenerTest::answer,
          reason -> {
            broker.listenerApi().halt(reason);
            halted.complete(reason);
          });

      vertx.close().toCompletionStage().toCompletableFuture().join();

      halted.get(60, SECONDS);
      assertThat(broker.listenerApi().synced()).failsWithin(60, SECONDS);
      assertThat(broker.monitor().condition().failure())
          .contains("An event loop of the RESP listener has ended");
    }
  }
}
